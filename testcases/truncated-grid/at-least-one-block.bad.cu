// Bug: the grid is kept from being empty, but is still rounded down.
// lint-only
#include <algorithm>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

__global__ void decay(float *weights, int count, float rate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) weights[i] *= 1.0f - rate;
}

class Optimiser {
 public:
  void step(float *weights, int count) const {
    const int blocks = std::max(1, count / threads_);
    decay<<<blocks, threads_>>>(weights, count, 0.01f);  // expect: truncated-grid
    must(cudaGetLastError());
  }

 private:
  int threads_ = 256;
};

int main(int argc, char **argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 7850;
  if (count <= 0) return 2;
  float *weights;
  must(cudaMalloc(&weights, count * sizeof(float)));
  must(cudaMemset(weights, 0, count * sizeof(float)));
  Optimiser().step(weights, count);
  must(cudaDeviceSynchronize());
  must(cudaFree(weights));
  return 0;
}
