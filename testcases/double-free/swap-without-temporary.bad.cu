// Bug: a broken buffer swap leaves both names on one allocation.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define SAFE(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

__global__ void relax(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) out[i] = 0.5f * (in[i - 1] + in[i + 1]);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  float *now, *next;
  SAFE(cudaMalloc(&now, n * sizeof(float)));  // allow: leak
  SAFE(cudaMalloc(&next, n * sizeof(float)));
  SAFE(cudaMemset(now, 0, n * sizeof(float)));
  SAFE(cudaMemset(next, 0, n * sizeof(float)));
  for (int step = 0; step < 50; ++step) {
    relax<<<(n + 255) / 256, 256>>>(now, next, n);
    SAFE(cudaGetLastError());
    now = next;
    next = now;
  }
  SAFE(cudaDeviceSynchronize());
  SAFE(cudaFree(now));
  SAFE(cudaFree(next));  // expect: double-free
  return 0;
}
