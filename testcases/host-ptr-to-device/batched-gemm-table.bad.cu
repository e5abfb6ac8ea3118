// Bug: the pointer table of a batched GEMM stays on the host
// link: -lcublas
// lint-only
#include <cublas_v2.h>
#include <vector>
#include <iostream>

template <class Status> void try_at(Status status, const char *text, int line) {
    if (static_cast<int>(status) == 0) return;
    std::cerr << "line " << line << ": " << text << " gave " << static_cast<int>(status) << '\n';
    std::exit(3);
}
#define TRY(expr) try_at((expr), #expr, __LINE__)

int main(int argc, char **argv) {
    const int order = 8, batch = argc > 1 ? std::atoi(argv[1]) : 6;
    const size_t cells = order * order;
    float *slab;
    TRY(cudaMalloc(&slab, 2 * batch * cells * sizeof(float)));
    TRY(cudaMemset(slab, 0, 2 * batch * cells * sizeof(float)));
    std::vector<float *> table(2 * batch);
    for (size_t k = 0; k < table.size(); ++k) table[k] = slab + k * cells;
    float **in = table.data();
    float **out = in + batch;

    cublasHandle_t blas;
    TRY(cublasCreate(&blas));
    const float one = 1, zero = 0;
    const cublasOperation_t op = CUBLAS_OP_N;
    TRY(cublasSgemmBatched(blas, op, op, order, order, order, &one, in, order, in, order, &zero, out, order, batch));  // expect: host-ptr-to-device
    TRY(cudaDeviceSynchronize());
    TRY(cublasDestroy(blas));
    TRY(cudaFree(slab));
}
