// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void rev(float *x) { extern __shared__ float t[]; t[threadIdx.x] = x[threadIdx.x]; __syncthreads(); x[threadIdx.x] = t[blockDim.x - 1 - threadIdx.x]; }
void reverse(float *x, cudaStream_t s) { const int threads = 256;
  rev<<<1, threads, threads * 2, s>>>(x); LAST;  // expect: kernel-out-of-bounds
}
