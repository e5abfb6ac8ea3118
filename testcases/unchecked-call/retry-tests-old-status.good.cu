// Fixed: the smaller second attempt is judged by a status that it never sets.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

struct Workspace {
  void *base;
  size_t bytes;
};

static bool reserve(Workspace *space, size_t wanted, size_t least) {
  space->bytes = wanted;
  cudaError_t status = cudaMalloc(&space->base, wanted);
  if (status == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();
    status = cudaSuccess;
    space->bytes = least;
    status = cudaMalloc(&space->base, least);
  }
  return status == cudaSuccess;
}

int main() {
  Workspace space = {};
  if (!reserve(&space, size_t(1) << 30, size_t(1) << 20)) return 1;
  printf("workspace of %zu bytes\n", space.bytes);
  must(cudaFree(space.base));
  return 0;
}
