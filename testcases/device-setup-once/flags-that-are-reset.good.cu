// Flags that follow the device, or that do not mean once.
// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
#include <mutex>
#include <map>
__global__ void k(float *x) { x[threadIdx.x] = 0; }
__constant__ int lut[4]; __device__ int counter;
static const int table[4] = {1, 2, 3, 4};
static bool debug_on;
void flag_and_dev(float *x) { static bool init; static int last; int d; CHECK(cudaGetDevice(&d));
  if (!init || last != d) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); init = true; last = d; } }
void last_dev(float *x) { static int last = -1; int d; CHECK(cudaGetDevice(&d));
  if (last < 0 || last != d) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); last = d; } }
void mask(float *x) { static unsigned done; int d; CHECK(cudaGetDevice(&d));
  if ((done >> d & 1) == 0) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); done |= 1u << d; } }
static bool dirty; void touch() { dirty = true; }
void upload_if_dirty() { if (dirty) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); dirty = false; } }
static int calls;
void every_100() { int z = 0; if (calls >= 100) { CHECK(cudaMemcpyToSymbol(counter, &z, 4)); calls = 0; } ++calls; }
static std::map<int, bool> *seen;
void pinned_to_zero(float *x) { CHECK(cudaSetDevice(0)); static bool init; if (!init) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); init = true; } k<<<1, 1>>>(x); LAST; }
static void setup() { CHECK(cudaMemcpyToSymbol(lut, table, 16)); }
void all_devs() { static std::once_flag f; std::call_once(f, [] { int n; CHECK(cudaGetDeviceCount(&n)); for (int d = 0; d < n; ++d) { CHECK(cudaSetDevice(d)); setup(); } }); }
static bool open_;
void lib_init(int dev) { CHECK(cudaSetDevice(dev)); if (open_) return; CHECK(cudaMemcpyToSymbol(lut, table, 16)); open_ = true; }
void lib_close() { open_ = false; }
void arr0(int d) { static std::once_flag f[8]; std::call_once(f[d], setup); }
void vec(int d) { static std::vector<char> done(16); if (!done[d]) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); done[d] = 1; } }
template <int Dev> void tmpl() { static bool init; CHECK(cudaSetDevice(Dev)); if (!init) { CHECK(cudaMemcpyToSymbol(lut, table, 16)); init = true; } }
void both() { tmpl<0>(); tmpl<1>(); }
