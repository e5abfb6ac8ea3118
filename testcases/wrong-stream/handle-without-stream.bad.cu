// A cuBLAS handle works in the stream that it was last given.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

#include <cublas_v2.h>
__global__ void fill(float *x) { x[threadIdx.x] = 1; }

class Solver {
    cublasHandle_t blas;
public:
    Solver() { OK(cublasCreate(&blas)); }
    ~Solver() { OK(cublasDestroy(blas)); }
    Solver(const Solver &) = delete;
    void scale(float *x, float factor, cudaStream_t stream) {
        fill<<<1, 32, 0, stream>>>(x);
        LAUNCHED();
        OK(cublasSscal(blas, 32, &factor, x, 1)); // expect: wrong-stream
    }
};

void with_own_handle(float *x, float factor, cudaStream_t stream) {
    cublasHandle_t blas;
    OK(cublasCreate(&blas));
    OK(cublasSscal(blas, 32, &factor, x, 1)); // expect: wrong-stream
    OK(cublasDestroy(blas));
}

void with_callers_handle(cublasHandle_t blas, float *x, float factor, cudaStream_t stream) {
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
    OK(cublasSscal(blas, 32, &factor, x, 1));
}
