// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void iota(int *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return; x[i] = i; }
int *make(int n) { if (n <= 0) return nullptr;
  int *p; CHECK(cudaMalloc(&p, n * sizeof(int)));
  iota<<<(n + 255) / 256, 256>>>(p, n); LAST;
  return p; }
