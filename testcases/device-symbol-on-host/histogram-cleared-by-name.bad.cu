// Bug: a __device__ array is handed to cudaMemset as though it were a pointer.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define HANDLE(ans) report_at((ans), __LINE__)

namespace stats {
__device__ unsigned bins[16];

__global__ void count(int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[i % 16], 1u);
}

void reset() {
  HANDLE(cudaMemset(bins, 0, 16 * sizeof(unsigned)));  // expect: device-symbol-on-host
}
}  // namespace stats

int main() {
  unsigned totals[16];
  for (int pass = 1; pass <= 2; ++pass) {
    stats::reset();
    stats::count<<<1, 64>>>(pass * 160);
    HANDLE(cudaGetLastError());
    HANDLE(cudaMemcpyFromSymbol(totals, stats::bins, sizeof totals));
    printf("%u\n", totals[0]);
  }
  return 0;
}
