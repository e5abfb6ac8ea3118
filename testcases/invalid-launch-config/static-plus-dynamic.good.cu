// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
template <int N> __global__ void k(float *x) { __shared__ float a[N]; extern __shared__ float b[]; a[threadIdx.x] = x[threadIdx.x]; b[threadIdx.x] = 1; __syncthreads(); x[threadIdx.x] = a[0] + b[0]; }
template <class F> static void opt_in(F f, int n) { CHECK(cudaFuncSetAttribute(f, cudaFuncAttributeMaxDynamicSharedMemorySize, n)); }
void op(float *x, cudaStream_t s) { int bytes = 48 * 1024; auto kernel = k<1024>;
  if (bytes + 4096 > 48 * 1024) opt_in(kernel, bytes);
  kernel<<<1, 128, bytes, s>>>(x); LAST;
}
