// Singletons and exit handlers that end before the runtime does.
// lint-only
#include <memory>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

struct Buffer {
  float *p = nullptr;
  void make() { OK(cudaMalloc(&p, 64)); }
  void release() { OK(cudaFree(p)); p = nullptr; }
  ~Buffer() { if (p) release(); }
};
Buffer released_in_time;
std::unique_ptr<Buffer> reset_in_time;

struct Early { float *p; Early() { OK(cudaMalloc(&p, 4)); } ~Early() { OK(cudaFree(p)); } };
Early &starts_the_runtime() { static Early one; return one; }

void finish() { OK(cudaDeviceSynchronize()); }

int main() {
  starts_the_runtime();
  atexit(finish);
  released_in_time.make();
  reset_in_time = std::make_unique<Buffer>();
  reset_in_time->make();
  released_in_time.release();
  reset_in_time.reset();
}
