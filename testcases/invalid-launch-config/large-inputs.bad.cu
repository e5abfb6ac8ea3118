// Counts that ordinary use takes past 65535, along y or z.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void clear(float *x) { x[blockIdx.y] = 0; }
struct Matrix { float *data; int64_t shape[2]; };

void by_row(float *x, int num_rows) { clear<<<dim3(1, num_rows), 32>>>(x); LAUNCHED(); } // expect: invalid-launch-config
void by_four(float *x, int tokens) { clear<<<dim3(1, 1, (tokens + 3) / 4), 32>>>(x); LAUNCHED(); } // expect: invalid-launch-config
void by_product(float *x, int batch, int heads) { clear<<<dim3(1, batch * heads), 32>>>(x); LAUNCHED(); } // expect: invalid-launch-config
void by_shape(const Matrix *m) {
    int64_t first = m ? m->shape[0] : 0;
    clear<<<dim3(1, first), 32>>>(m->data); // expect: invalid-launch-config
    LAUNCHED();
}

static void launch(void (*kernel)(float *), dim3 grid, float *x) { kernel<<<grid, 32>>>(x); LAUNCHED(); }
void through_wrapper(float *x, int rows) { launch(clear, dim3(1, rows), x); } // expect: invalid-launch-config
