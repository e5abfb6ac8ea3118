// Bug: a global smart pointer, made before the runtime starts, releases its table after main returns.
// lint-only
#include <memory>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

namespace {
struct DeviceDeleter {
  void operator()(float *table) const {
    must(cudaFree(table));  // expect: call-after-teardown
  }
};

std::unique_ptr<float, DeviceDeleter> gamma_table;
}  // namespace

static void load_gamma_table() {
  float host[256];
  for (int i = 0; i < 256; ++i) host[i] = (i / 255.0f) * (i / 255.0f);
  float *table = nullptr;
  must(cudaMalloc(&table, sizeof host));
  gamma_table.reset(table);
  must(cudaMemcpy(gamma_table.get(), host, sizeof host, cudaMemcpyHostToDevice));
}

int main() {
  load_gamma_table();
  puts("table loaded");
  return 0;
}
