// The grid is rounded down on purpose: a second launch takes the remainder.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define GPU_TRY(call)                                                               \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

__global__ void number(int *ids, int first) {
  const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  ids[i] = i;
}

static cudaError_t number_all(int *ids, int count) {
  const int threads = 256;
  const int whole = count / threads, rest = count % threads;
  if (whole > 0) number<<<whole, threads>>>(ids, 0);
  if (rest > 0) number<<<1, rest>>>(ids, whole * threads);
  return cudaGetLastError();
}

int main() {
  const int count = 1000;
  int *ids, last = 0;
  GPU_TRY(cudaMalloc(&ids, count * sizeof(int)));
  GPU_TRY(number_all(ids, count));
  GPU_TRY(cudaMemcpy(&last, ids + count - 1, sizeof last, cudaMemcpyDeviceToHost));
  GPU_TRY(cudaFree(ids));
  return last == count - 1 ? 0 : 1;
}
