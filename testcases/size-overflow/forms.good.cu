// Products that are wide, or whose factors are bounded.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void fill(float *x, int width, int height) { x[((size_t)blockIdx.y * height + blockIdx.x) * width + threadIdx.x] = 0; }

void fill_volume(float *x, int width, int height, int depth) {
    fill<<<dim3(height, depth), 32>>>(x, width, height);
    LAUNCHED();
}

void clear_tile(float *x, int width, int height, int depth) {
    if (width > 64 || height > 64) return;
    OK(cudaMemset(x, 0, width * height * depth * sizeof(float)));
}

void wide_by_chance(float **x, int rows, int columns) {
    OK(cudaMalloc(x, sizeof(float) * rows * columns));
    OK(cudaMemset(*x, 0, rows * columns * sizeof(float)));
}
