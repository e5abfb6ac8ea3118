// Fixed: a generic loop helper checks the synchronise, which succeeds after a launch that never started.
// lint-only
#include <vector>
#include <stdexcept>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void raise_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename Body> __global__ void each_index(int n, Body body) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) body(i);
}

template <typename Body> void parallel_for(int n, Body body) {
  each_index<<<64, 128>>>(n, body);
  raise_on(cudaGetLastError());
  raise_on(cudaStreamSynchronize(0));
}

struct Ramp {
  double *out;
  double step;
  __device__ void operator()(int i) const { out[i] = step * i; }
};

int main() {
  std::vector<double> axis(5000);
  double *points = nullptr;
  raise_on(cudaMalloc(&points, axis.size() * sizeof(double)));
  parallel_for(static_cast<int>(axis.size()), Ramp{points, 0.5});
  raise_on(cudaMemcpy(axis.data(), points, axis.size() * sizeof(double), cudaMemcpyDeviceToHost));
  raise_on(cudaFree(points));
  return axis[4] == 2.0 ? 0 : 1;
}
