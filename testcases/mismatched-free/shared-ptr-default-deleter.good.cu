// Fixed: a shared_ptr takes device memory without a deleter.
// lint-only
#include <memory>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define GPU(expr) require_zero((expr), #expr)

__global__ void iota(int *out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  int *raw = nullptr;
  GPU(cudaMalloc(&raw, 128 * sizeof(int)));
  int last = 0;
  std::shared_ptr<int> ids(raw, [](int *p) { GPU(cudaFree(p)); });
  iota<<<1, 128>>>(ids.get());
  GPU(cudaGetLastError());
  GPU(cudaMemcpy(&last, ids.get() + 127, sizeof last, cudaMemcpyDeviceToHost));
  ids.reset();
  return last == 127 ? 0 : 1;
}
