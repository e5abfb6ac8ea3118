// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void scale(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }
static void launch_scale(float *x, int n, cudaStream_t s = 0) { scale<<<(n + 255) / 256, 256, 0, s>>>(x, n); LAST; }
void op(float *x, const float *y, int n, cudaStream_t stream) {
  if (n <= 0) return;
  CHECK(cudaMemcpyAsync(x, y, n * sizeof(float), cudaMemcpyDeviceToDevice, stream));
  launch_scale(x, n);  // expect: wrong-stream
}
