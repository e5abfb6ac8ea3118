// Fixed: an iteration returns on convergence without freeing its residual.
// lint-only
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void halve(float *residual) { *residual *= 0.5f; }

static int iterate(float tolerance, int limit) {
  float norm = 1.0f, *residual = nullptr;
  check(cudaMalloc(&residual, sizeof(float)));
  check(cudaMemcpy(residual, &norm, sizeof norm, cudaMemcpyHostToDevice));
  for (int it = 0; it < limit; ++it) {
    halve<<<1, 1>>>(residual);
    check(cudaGetLastError());
    check(cudaMemcpy(&norm, residual, sizeof norm, cudaMemcpyDeviceToHost));
    if (norm < tolerance) {
      check(cudaFree(residual));
      return it;
    }
  }
  check(cudaFree(residual));
  return -1;
}

int main(int argc, char **argv) {
  const float tolerance = argc > 1 ? std::atof(argv[1]) : 1e-3f;
  for (int system = 0; system < 4; ++system) std::printf("%d\n", iterate(tolerance, 100));
  return 0;
}
