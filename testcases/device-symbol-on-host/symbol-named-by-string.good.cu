// Fixed: old code names a constant by a string, which the runtime no longer accepts.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA_CALL(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct Physics { float gravity, dt; };
__constant__ Physics physics;

__global__ void fall(float *speed) { speed[threadIdx.x] += physics.gravity * physics.dt; }

static void set_physics(const Physics *p) {
  CUDA_CALL(cudaMemcpyToSymbol(physics, p, sizeof *p));
}

int main(void) {
  Physics earth = {9.81f, 0.01f};
  float *speed;
  set_physics(&earth);
  CUDA_CALL(cudaMalloc((void **)&speed, 32 * sizeof(float)));
  CUDA_CALL(cudaMemset(speed, 0, 32 * sizeof(float)));
  fall<<<1, 32>>>(speed);
  CUDA_CALL(cudaGetLastError());
  CUDA_CALL(cudaDeviceSynchronize());
  CUDA_CALL(cudaFree(speed));
  return 0;
}
