// Fixed: a tensor's host stride array is read by a device helper. After https://github.com/sonots/cumo/issues/88
// lint-only
#include <array>
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void cuda_or_throw(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__device__ int offset_of(const int *strides, int row, int col) { return row * strides[0] + col * strides[1]; }

__global__ void identity(float *m, const int *strides) {
  m[offset_of(strides, threadIdx.y, threadIdx.x)] = threadIdx.x == threadIdx.y;
}

struct Tensor {
  std::array<int, 2> strides{8, 1};
  float *storage = nullptr;
};

int main() {
  Tensor t;
  cuda_or_throw(cudaMalloc(&t.storage, 64 * sizeof(float)));
  int *strides = nullptr;
  cuda_or_throw(cudaMalloc(&strides, sizeof t.strides));
  cuda_or_throw(cudaMemcpy(strides, t.strides.data(), sizeof t.strides, cudaMemcpyHostToDevice));
  identity<<<1, dim3(8, 8)>>>(t.storage, strides);
  cuda_or_throw(cudaGetLastError());
  cuda_or_throw(cudaDeviceSynchronize());
  cuda_or_throw(cudaFree(strides));
  cuda_or_throw(cudaFree(t.storage));
  return 0;
}
