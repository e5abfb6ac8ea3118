// Products that are widened too late.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void fill(float *x, int width, int height) { x[(blockIdx.y * height + blockIdx.x) * width + threadIdx.x] = 0; } // expect: size-overflow

void fill_volume(float *x, int width, int height, int depth) {
    fill<<<dim3(height, depth), 32>>>(x, width, height);
    LAUNCHED();
}

void clear_volume(float *x, size_t width, size_t height, size_t depth) {
    int bytes = width * height * depth * sizeof(float); // expect: size-overflow
    OK(cudaMemset(x, 0, bytes));
}

void wide_once(float **x, int rows, int columns) {
    OK(cudaMalloc(x, (size_t)rows * columns * sizeof(float)));
    OK(cudaMemset(*x, 0, rows * columns * sizeof(float))); // expect: size-overflow
}
