// Bug: every block's partial sum is downloaded into a single variable.
// lint-only
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void cuda_ok(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

constexpr int kBlocks = 8;

__global__ void partial_sums(long long *partial) { partial[blockIdx.x] = blockIdx.x * 10; }

static long long total() {
  long long *partial, sum = 0;
  cuda_ok(cudaMalloc(&partial, kBlocks * sizeof *partial));
  partial_sums<<<kBlocks, 1>>>(partial);
  cuda_ok(cudaGetLastError());
  cuda_ok(cudaMemcpy(&sum, partial, kBlocks * sizeof sum, cudaMemcpyDeviceToHost));  // expect: copy-out-of-bounds
  cuda_ok(cudaFree(partial));
  return sum;
}

int main() {
  std::printf("%lld\n", total());
  return 0;
}
