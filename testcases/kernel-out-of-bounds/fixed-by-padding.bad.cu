// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void iota(int *x) { int i = blockIdx.x * blockDim.x + threadIdx.x; x[i] = i; }
int *make(int n) { if (n <= 0) return nullptr;
  int blocks = (n + 255) / 256;
  int *p; CHECK(cudaMalloc(&p, n * sizeof(int)));
  iota<<<blocks, 256>>>(p); LAST;  // expect: kernel-out-of-bounds
  return p; }
