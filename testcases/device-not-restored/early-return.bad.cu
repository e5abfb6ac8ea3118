// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
struct Pool { int device; void *base; };
void pool_release(Pool *p) { int old; CHECK(cudaGetDevice(&old)); CHECK(cudaSetDevice(p->device)); CHECK(cudaFree(p->base)); p->base = nullptr; CHECK(cudaSetDevice(old)); }
bool pool_reserve(Pool *p, size_t n) {
  int old; CHECK(cudaGetDevice(&old));
  CHECK(cudaSetDevice(p->device));  // expect: device-not-restored
  if (p->base) {  return true; }
  CHECK(cudaMalloc(&p->base, n));
  CHECK(cudaSetDevice(old));
  return true;
}
