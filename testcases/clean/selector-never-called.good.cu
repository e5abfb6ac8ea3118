// OpenMP threads use the default device. A helper that could select another one is never called.
// link: -Xcompiler -fopenmp
// lint-only
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  std::exit(EXIT_FAILURE);
}

void choose_gpu(int ordinal) { check(cudaSetDevice(ordinal)); }

__global__ void idle() {}

int main() {
#pragma omp parallel num_threads(2)
  {
    idle<<<1, 1>>>();
    check(cudaGetLastError());
  }
  check(cudaDeviceSynchronize());
  return 0;
}
