// Loads both tables.
// lint-only
#include <cuda_runtime.h>

cudaError_t load_small(const float *values);
cudaError_t load_large(const float *values);

int main() {
  const float values[64] = {};
  return load_small(values) == cudaSuccess && load_large(values) == cudaSuccess ? 0 : 1;
}
