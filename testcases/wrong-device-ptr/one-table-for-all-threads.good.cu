// Fixed: every OpenMP thread's kernel reads a table that exists only on GPU 0.
// gpus: 2
// link: -Xcompiler -fopenmp
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define OMP_CUDA(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

__global__ void lookup(const float *table, float *out) { out[threadIdx.x] = table[threadIdx.x] + 1; }

int main() {
  const size_t bytes = 64 * sizeof(float);
  float *table[2], *out[2];
  for (int gpu = 0; gpu < 2; ++gpu) {
    OMP_CUDA(cudaSetDevice(gpu));
    OMP_CUDA(cudaMalloc(&table[gpu], bytes));
    OMP_CUDA(cudaMemset(table[gpu], 0, bytes));
    OMP_CUDA(cudaMalloc(&out[gpu], bytes));
  }
#pragma omp parallel for num_threads(2)
  for (int gpu = 0; gpu < 2; ++gpu) {
    OMP_CUDA(cudaSetDevice(gpu));
    lookup<<<1, 64>>>(table[gpu], out[gpu]);
    OMP_CUDA(cudaGetLastError());
    OMP_CUDA(cudaDeviceSynchronize());
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    OMP_CUDA(cudaFree(table[gpu]));
    OMP_CUDA(cudaFree(out[gpu]));
  }
  return 0;
}
