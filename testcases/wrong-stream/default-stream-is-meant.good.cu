// Work that is ordered in the default stream, or that chooses between it and another.
// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void scale(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }
void null_branch(float *x, cudaStream_t s) { if (s) scale<<<1, 64, 0, s>>>(x, 64); else scale<<<1, 64>>>(x, 64); LAST; }
void async_flag(float *x, bool async, cudaStream_t s) { if (async) CHECK(cudaMemsetAsync(x, 0, 256, s)); else CHECK(cudaMemset(x, 0, 256)); }
void sync_after(float *x, cudaStream_t s) { CHECK(cudaMemset(x, 0, 256)); CHECK(cudaDeviceSynchronize()); scale<<<1, 64, 0, s>>>(x, 64); LAST; }
struct Buf { float *p; cudaStream_t s_;
  void init(cudaStream_t s) { s_ = s; CHECK(cudaMalloc(&p, 256)); CHECK(cudaMemset(p, 0, 256)); CHECK(cudaDeviceSynchronize()); } };
void create_out(float *x, cudaStream_t *out) { CHECK(cudaMemset(x, 0, 256)); CHECK(cudaStreamCreate(out)); }
void create_ref(float *x, cudaStream_t &out) { scale<<<1, 64>>>(x, 64); LAST; CHECK(cudaStreamCreate(&out)); }
void handoff(float *x, cudaStream_t consumer, cudaEvent_t e) { scale<<<1, 64>>>(x, 64); LAST; CHECK(cudaEventRecord(e)); CHECK(cudaStreamWaitEvent(consumer, e)); }
void overlap(float *x, float *h, float *y, cudaStream_t copy) { CHECK(cudaMemcpyAsync(y, h, 256, cudaMemcpyHostToDevice, copy)); scale<<<1, 64>>>(x, 64); LAST; CHECK(cudaDeviceSynchronize()); }
void wait_for(cudaStream_t s);
float unseen_wait(float *x, cudaStream_t s) { scale<<<1, 64, 0, s>>>(x, 64); LAST; wait_for(s); float h; CHECK(cudaMemcpy(&h, x, 4, cudaMemcpyDeviceToHost)); return h; }
__global__ void cp(float *o, const float *i) { o[threadIdx.x] = i[threadIdx.x]; }
struct Two { cudaStream_t side; float *a, *b, *in;
  void go() { cp<<<1, 32, 0, side>>>(a, in); cp<<<1, 32>>>(b, in); LAST; CHECK(cudaDeviceSynchronize()); }
  void halves() { scale<<<1, 32, 0, side>>>(a, 32); scale<<<1, 32>>>(a + 32, 32); LAST; CHECK(cudaDeviceSynchronize()); } };
void legacy(float *x, cudaStream_t s) { if (s == cudaStreamLegacy) scale<<<1, 64>>>(x, 64); else scale<<<1, 64, 0, s>>>(x, 64); LAST; }
void later_stream(float *x, float *y) { cudaStream_t s; scale<<<1, 64>>>(x, 64); LAST; CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); CHECK(cudaStreamDestroy(s)); }
float fix_breaks(float *x, cudaStream_t consumer) { scale<<<1, 64>>>(x, 64); LAST; float h; CHECK(cudaMemcpy(&h, x, 4, cudaMemcpyDeviceToHost)); scale<<<1, 64, 0, consumer>>>(x, 64); LAST; return h; }
void fix_sync0(float *x, cudaStream_t consumer) { scale<<<1, 64>>>(x, 64); LAST; CHECK(cudaStreamSynchronize(0)); CHECK(cudaStreamSynchronize(consumer)); }
void unnamed(float *x, cudaStream_t) { scale<<<1, 64>>>(x, 64); LAST; }
void wait_first_other_path(float *x, cudaStream_t s, bool b) { if (b) CHECK(cudaStreamSynchronize(s)); scale<<<1, 64>>>(x, 64); LAST; }
