// A library function that gives cuBLAS a vector on its stack.
// lint-only
#include <cublas_v2.h>

void blas_on_host(cublasHandle_t blas, float *d) {
  float h[4] = {1, 2, 3, 4}, one = 1;
  cublasSaxpy(blas, 4, &one, h, 1, d, 1);  // expect: host-ptr-to-device, unchecked-call
}
