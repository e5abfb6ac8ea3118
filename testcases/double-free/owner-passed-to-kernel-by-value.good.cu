// Fixed: an owning matrix is copied into a kernel's parameter and the copy frees it.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define cudaTry(ans) report_at((ans), __LINE__)

struct Matrix {
  int n;
  float *cells;
  explicit Matrix(int side) : n(side) { cudaTry(cudaMalloc(&cells, sizeof(float) * n * n)); }
  ~Matrix() { cudaTry(cudaFree(cells)); }
};

__global__ void set_diagonal(float *cells, int n, float value) { cells[threadIdx.x * (n + 1)] = value; }

int main() {
  Matrix damping(16);
  cudaTry(cudaMemset(damping.cells, 0, sizeof(float) * 16 * 16));
  set_diagonal<<<1, 16>>>(damping.cells, damping.n, 0.9f);
  cudaTry(cudaGetLastError());
  cudaTry(cudaDeviceSynchronize());
  puts("done");
  return 0;
}
