// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void neg(float *x) { int i = blockIdx.x * blockDim.x + threadIdx.x; x[i] = -x[i]; }
static int ceil_div(int a, int b) { return (a + b - 1) / b; }
int negate(float *x, int n, cudaStream_t s) { if (n <= 0) return -1;
  neg<<<ceil_div(n, 128), 128, 0, s>>>(x); LAST;  // expect: kernel-out-of-bounds
  return 0; }
