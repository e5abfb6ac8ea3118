// Bug: the per-frame release of an image pyramid misses one plane. After https://github.com/MarianoJT88/PD-Flow/issues/7
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define gpuOk(ans) report_at((ans), __LINE__)

struct Flow {
  static const int kLevels = 3;
  float *level[kLevels], *depth;

  void allocate(int pixels) {
    for (int l = 0; l < kLevels; ++l) gpuOk(cudaMalloc(&level[l], (pixels >> 2 * l) * sizeof(float)));
    gpuOk(cudaMalloc(&depth, pixels * sizeof(float)));  // expect: leak
  }
  void release() {
    for (int l = 0; l < kLevels; ++l) gpuOk(cudaFree(level[l]));
  }
};

int main(int argc, char **argv) {
  const int frames = argc > 1 ? atoi(argv[1]) : 5, pixels = 320 * 240;
  Flow flow;
  for (int f = 0; f < frames; ++f) {
    flow.allocate(pixels);
    gpuOk(cudaMemset(flow.depth, 0, pixels * sizeof(float)));
    flow.release();
  }
  return 0;
}
