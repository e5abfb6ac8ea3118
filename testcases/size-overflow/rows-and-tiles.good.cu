// Products that count rows, tiles or the entries of a small table.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void rows(float *x, int columns) {
    size_t row = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    x[row * columns + threadIdx.x] = 0;
}
void clear_rows(float *x, int a, int b, int c, int columns) { rows<<<dim3(a, b, c), 32>>>(x, columns); LAUNCHED(); }

__global__ void look_up(float *out, const float *table, int kind, int orders, int terms) { out[blockIdx.x] = table[kind * orders * terms]; }
void weigh(float *out, const float *table, int n, int kind, int orders, int terms) { look_up<<<n, 1>>>(out, table, kind, orders, terms); LAUNCHED(); }

void clear_tiles(int *counts, int x, int y, int z) { OK(cudaMemset(counts, 0, (x / 8) * (y / 8) * (z / 8) * sizeof(int))); }
void clear_plane(void *plane, int width, int height, int elem_size) { OK(cudaMemset(plane, 0, width * height * elem_size)); }
void clear_filters(float *weights, int inputs, int outputs, int k) { OK(cudaMemset(weights, 0, inputs * outputs * k * k * sizeof(float))); }
