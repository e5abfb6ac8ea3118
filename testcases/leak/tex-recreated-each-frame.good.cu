// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void sample(float *o, cudaTextureObject_t t) { o[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x); }
class Sampler { cudaTextureObject_t t_ = 0;
public:
  Sampler() = default; Sampler(const Sampler &) = delete;
  ~Sampler() { if (t_) (void)cudaDestroyTextureObject(t_); }
  void frame(float *o, float *in) { cudaResourceDesc r{}; r.resType = cudaResourceTypeLinear; r.res.linear.devPtr = in; r.res.linear.sizeInBytes = 128; cudaTextureDesc d{};
    if (t_) CHECK(cudaDestroyTextureObject(t_));
    CHECK(cudaCreateTextureObject(&t_, &r, &d, nullptr));
    sample<<<1, 32>>>(o, t_); LAST; CHECK(cudaDeviceSynchronize()); } };
