// lint-only
// A dispatcher whose flag the callers keep in step with where their memory lives.
#include <cstdlib>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)

struct Settings { int gpu; };
__global__ void halve_on_gpu(float *x) { x[threadIdx.x] = 0.5f; }
static void halve_on_cpu(float *x) { x[0] /= 2; }

static void halve(float *x, const Settings *settings) {
    if (settings->gpu < 0) {
        halve_on_cpu(x);
    } else {
        halve_on_gpu<<<1, 32>>>(x);
        OK(cudaGetLastError());
    }
}

void on_a_card(const Settings *settings) {
    float *x;
    OK(cudaMalloc(&x, 128));
    halve(x, settings);
    OK(cudaFree(x));
}
