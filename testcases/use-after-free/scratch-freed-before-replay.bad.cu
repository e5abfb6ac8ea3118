// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void scale(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }
struct Plan { cudaGraphExec_t exec; float *tmp; };
void record(Plan *p, cudaStream_t s) {
  float *tmp; CHECK(cudaMalloc(&tmp, 256)); CHECK(cudaMemset(tmp, 0, 256)); CHECK(cudaDeviceSynchronize());
  cudaGraph_t g; CHECK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  scale<<<1, 64, 0, s>>>(tmp, 64); LAST;
  CHECK(cudaStreamEndCapture(s, &g)); CHECK(cudaGraphInstantiate(&p->exec, g, 0)); CHECK(cudaGraphDestroy(g));
  CHECK(cudaFree(tmp));
  CHECK(cudaGraphLaunch(p->exec, s));  // expect: use-after-free
}
