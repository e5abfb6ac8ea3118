// Bug: timing events are created once but destroyed in every pass of a sweep.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define CHECK_RT(ans) report_at((ans), __LINE__)

__global__ void spin(int rounds) {
  for (int i = 0; i < rounds; ++i) __nanosleep(10);
}

int main() {
  cudaEvent_t begin, end;
  CHECK_RT(cudaEventCreate(&begin));
  CHECK_RT(cudaEventCreate(&end));
  for (int threads = 32; threads <= 256; threads *= 2) {
    CHECK_RT(cudaEventRecord(begin));  // expect: destroyed-handle
    spin<<<1, threads>>>(100);
    CHECK_RT(cudaGetLastError());
    CHECK_RT(cudaEventRecord(end));  // allow: destroyed-handle
    CHECK_RT(cudaEventSynchronize(end));  // allow: destroyed-handle
    float ms;
    CHECK_RT(cudaEventElapsedTime(&ms, begin, end));  // allow: destroyed-handle
    printf("%d threads: %.3f ms\n", threads, ms);
    CHECK_RT(cudaEventDestroy(begin));  // allow: destroyed-handle
    CHECK_RT(cudaEventDestroy(end));  // allow: destroyed-handle
  }
  return 0;
}
