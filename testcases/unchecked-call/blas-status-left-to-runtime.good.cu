// Fixed: cuBLAS is followed by a runtime check, which cannot see a rejected argument.
// link: -lcublas
// lint-only
#include <cublas_v2.h>
#include <vector>
#include <stdexcept>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void raise_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

static void raise_on(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

static void project(cublasHandle_t blas, int rows, int cols, const float *matrix, const float *x, float *y) {
  const float one = 1.0f, zero = 0.0f;
  raise_on(cublasSgemv(blas, CUBLAS_OP_N, rows, cols, &one, matrix, rows, x, 1, &zero, y, 1));
  raise_on(cudaDeviceSynchronize());
}

int main() {
  const int rows = 48, cols = 32;
  std::vector<float> ones(rows * cols, 1.0f), result(rows);
  float *matrix, *y;
  raise_on(cudaMalloc(&matrix, ones.size() * sizeof(float)));
  raise_on(cudaMalloc(&y, rows * sizeof(float)));
  raise_on(cudaMemcpy(matrix, ones.data(), ones.size() * sizeof(float), cudaMemcpyHostToDevice));
  cublasHandle_t blas;
  raise_on(cublasCreate(&blas));
  project(blas, rows, cols, matrix, matrix, y);
  raise_on(cudaMemcpy(result.data(), y, rows * sizeof(float), cudaMemcpyDeviceToHost));
  raise_on(cublasDestroy(blas));
  raise_on(cudaFree(y));
  raise_on(cudaFree(matrix));
  return result[0] == cols ? 0 : 1;
}
