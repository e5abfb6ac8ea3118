// Bug: shortest-path distances are set to INT_MAX / 2 with a byte fill.
// lint-only
#include <climits>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA_ERR(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

constexpr int kUnreached = INT_MAX / 2;

int main(int argc, char **argv) {
  const int nodes = argc > 1 ? atoi(argv[1]) : 500;
  int *distance, last = 0;
  CUDA_ERR(cudaMalloc(&distance, nodes * sizeof(int)));
  CUDA_ERR(cudaMemsetAsync(distance, kUnreached, nodes * sizeof(int)));  // expect: memset-value
  CUDA_ERR(cudaMemsetAsync(distance, 0, sizeof(int)));
  CUDA_ERR(cudaMemcpy(&last, distance + nodes - 1, sizeof last, cudaMemcpyDeviceToHost));
  CUDA_ERR(cudaFree(distance));
  return last == kUnreached ? 0 : 1;
}
