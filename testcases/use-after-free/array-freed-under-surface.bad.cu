// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void paint(cudaSurfaceObject_t s) { surf2Dwrite(1.f, s, threadIdx.x * 4, 0); }
void draw() { cudaArray_t a; auto f = cudaCreateChannelDesc<float>(); CHECK(cudaMallocArray(&a, &f, 32, 32, cudaArraySurfaceLoadStore));
  cudaResourceDesc r{}; r.resType = cudaResourceTypeArray; r.res.array.array = a;
  cudaSurfaceObject_t s; CHECK(cudaCreateSurfaceObject(&s, &r));
  CHECK(cudaFreeArray(a));
  paint<<<1, 32>>>(s); LAST;  // expect: use-after-free
  CHECK(cudaDeviceSynchronize()); CHECK(cudaDestroySurfaceObject(s));  }
