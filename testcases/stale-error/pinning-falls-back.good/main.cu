// Fixed: falling back to pageable memory leaves the failure for the next launch check.
// lint-only
#include "check.h"
#include "staging.h"

__global__ void logits(float *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 0.25f; }

int main() {
  const size_t count = 64 * 256;
  Staging staging = staging_create(count);
  float *out;
  must(cudaMalloc(&out, count * sizeof(float)));
  logits<<<64, 256>>>(out);
  must(cudaGetLastError());
  must(cudaMemcpy(staging.data, out, count * sizeof(float), cudaMemcpyDeviceToHost));
  printf("%.2f\n", staging.data[0]);
  must(cudaFree(out));
  staging_destroy(staging);
  return 0;
}
