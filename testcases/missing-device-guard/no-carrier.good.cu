// Arguments that only look like tensors, and functions that test the current device.
// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void k(float *x) { x[threadIdx.x] = 0; }
struct Tensor { float *data; int device; };
void asserts(Tensor t) { int d; CHECK(cudaGetDevice(&d)); if (d != t.device) abort(); k<<<1, 1>>>(t.data); LAST; }
enum Device { CPU, GPU }; struct Arr { float *data; Device device; };
void by_kind(Arr &a) { if (a.device == GPU) { k<<<1, 1>>>(a.data); LAST; } else a.data[0] = 0; }
struct Mirror { float *h, *d; float *device() const { return d; } float *host() const { return h; } };
void mirror(Mirror &m) { k<<<1, 1>>>(m.device()); LAST; }
struct Blob { float *p; bool g; bool gpu() const { return g; } };
void blob(Blob &b) { if (b.gpu()) { k<<<1, 1>>>(b.p); LAST; } }
void create(Tensor *out) { CHECK(cudaGetDevice(&out->device)); CHECK(cudaMalloc(&out->data, 4)); }
struct Options { const char *path; int gpu_id; };
float *with_opts(const Options &o) { float *p; CHECK(cudaMalloc(&p, 4)); return p; }
struct Ctx { int device; cudaStream_t stream; };
void ctx_bind(Ctx *c) { CHECK(cudaSetDevice(c->device)); }
void ctx_run(Ctx *c, float *x) { k<<<1, 1, 0, c->stream>>>(x); LAST; }
void managed(Tensor &t, float **o) { CHECK(cudaMallocManaged(o, 4)); }
void only_if_other(Tensor t) { int d; CHECK(cudaGetDevice(&d)); if (d != t.device) CHECK(cudaSetDevice(t.device)); k<<<1, 1>>>(t.data); LAST; if (d != t.device) CHECK(cudaSetDevice(d)); }
