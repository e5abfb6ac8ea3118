// Fixed: a helper returns the raw pointer of a unique_ptr that dies with it.
// lint-only
#include <memory>
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define MUST(expr) require_zero((expr), #expr)

struct Release {
  void operator()(float *p) const { MUST(cudaFree(p)); }
};
using DevicePtr = std::unique_ptr<float[], Release>;

static DevicePtr upload(const std::vector<float> &values) {
  float *raw;
  MUST(cudaMalloc(&raw, values.size() * sizeof(float)));
  DevicePtr owner(raw);
  MUST(cudaMemcpy(raw, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return owner;
}

__global__ void square(float *v) { v[threadIdx.x] *= v[threadIdx.x]; }

int main() {
  auto gains = upload(std::vector<float>(64, 3.0f));
  square<<<1, 64>>>(gains.get());
  MUST(cudaGetLastError());
  MUST(cudaDeviceSynchronize());
  return 0;
}
