// Bug: a device lambda reads members through the host object's this pointer. After https://github.com/llnl/RAJA/issues/799
// link: --extended-lambda
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define gpuCheck(ans) report_at((ans), __LINE__)

template <typename Body> __global__ void for_each_index(int n, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}

struct Vector {
  int size;
  double *values;
  explicit Vector(int n) : size(n) { gpuCheck(cudaMalloc(&values, n * sizeof(double))); }
  ~Vector() { gpuCheck(cudaFree(values)); }
  void fill(double c) {
    auto body = [=] __device__(int i) { values[i] = c; };
    for_each_index<<<(size + 127) / 128, 128>>>(size, body);  // expect: host-ptr-to-device
    gpuCheck(cudaGetLastError());
    gpuCheck(cudaDeviceSynchronize());
  }
};

int main() {
  Vector x(1000);
  x.fill(2.5);
  return 0;
}
