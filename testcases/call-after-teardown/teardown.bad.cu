// CUDA calls in singletons and exit handlers that were set up before the runtime.
// lint-only
#include <memory>
#include <vector>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

struct Cache {
  std::vector<void *> blocks;
  ~Cache() { for (void *p : blocks) OK(cudaFree(p)); }  // expect: call-after-teardown
};
Cache &cache() { static Cache one; return one; }

struct Stream {
  cudaStream_t s;
  Stream() { OK(cudaStreamCreate(&s)); }
  ~Stream() { OK(cudaStreamDestroy(s)); }  // expect: call-after-teardown
};
std::unique_ptr<Stream> global_stream;

void reset() { OK(cudaDeviceSynchronize()); }  // expect: call-after-teardown

int main(int argc, char **) {
  atexit(reset);
  Cache &blocks = cache();
  for (int i = 0; i < argc; i++) {
    void *p;
    OK(cudaMalloc(&p, 64));
    blocks.blocks.push_back(p);
  }
  global_stream.reset(new Stream);
}
