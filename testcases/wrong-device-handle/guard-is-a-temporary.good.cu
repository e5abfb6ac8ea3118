// Fixed: an unnamed device guard restores the old device before the launch.
// gpus: 2
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define C10_TRY(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

class DeviceGuard {
  int previous_;

 public:
  explicit DeviceGuard(int device) {
    C10_TRY(cudaGetDevice(&previous_));
    C10_TRY(cudaSetDevice(device));
  }
  ~DeviceGuard() { C10_TRY(cudaSetDevice(previous_)); }
};

__global__ void warm_up() {}

int main() {
  C10_TRY(cudaSetDevice(0));
  cudaStream_t side;
  {
    DeviceGuard guard{1};
    C10_TRY(cudaStreamCreate(&side));
  }
  DeviceGuard guard{1};
  warm_up<<<1, 32, 0, side>>>();
  C10_TRY(cudaGetLastError());
  C10_TRY(cudaStreamSynchronize(side));
  C10_TRY(cudaStreamDestroy(side));
  return 0;
}
