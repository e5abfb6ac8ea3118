// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
namespace fw {
struct Tensor { void *p; int dev; int64_t s[4]; template <class T> T *data_ptr() const { return static_cast<T *>(p); } int get_device() const { return dev; } int64_t size(int i) const { return s[i]; } int64_t numel() const { return s[0] * s[1]; } };
struct Guard { int old; explicit Guard(int d) { CHECK(cudaGetDevice(&old)); CHECK(cudaSetDevice(d)); } ~Guard() { (void)cudaSetDevice(old); } };
cudaStream_t current_stream();
}
__global__ void scale(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }
void forward(const fw::Tensor &t) {
  fw::Guard guard(t.get_device());
  float *tmp; CHECK(cudaMalloc(&tmp, 256));
  
  CHECK(cudaMemcpy(tmp, t.data_ptr<float>(), 256, cudaMemcpyDeviceToDevice));
  scale<<<1, 64>>>(tmp, 64); LAST;
  CHECK(cudaFree(tmp));
}
