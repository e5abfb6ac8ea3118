// Bug: an optional tuning step peeks at its failure, which does not clear it.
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

__global__ void tally(unsigned *total) { atomicAdd(total, 1u); }

static void prefer_persisting_cache(size_t bytes) {
  if (cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, bytes) != cudaSuccess)
    fprintf(stderr, "no persisting cache: %s\n", cudaGetErrorString(cudaPeekAtLastError()));
}

int main() {
  unsigned *total, seen = 0;
  GPU_TRY(cudaMalloc(&total, sizeof *total));
  GPU_TRY(cudaMemset(total, 0, sizeof *total));
  prefer_persisting_cache(1 << 20);
  tally<<<4, 64>>>(total);
  GPU_TRY(cudaGetLastError());  // expect: stale-error
  GPU_TRY(cudaMemcpy(&seen, total, sizeof seen, cudaMemcpyDeviceToHost));
  GPU_TRY(cudaFree(total));
  return seen == 256 ? 0 : 1;
}
