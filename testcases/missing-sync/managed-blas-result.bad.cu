// Bug: the host sums managed memory that cuBLAS may still be scaling
// link: -lcublas
// lint-only
#include <algorithm>
#include <cublas_v2.h>
#include <numeric>
#include <iostream>

template <class Status> void run_at(Status status, const char *text, int line) {
    if (static_cast<int>(status) == 0) return;
    std::cerr << "line " << line << ": " << text << " gave " << static_cast<int>(status) << '\n';
    std::exit(3);
}
#define RUN(expr) run_at((expr), #expr, __LINE__)

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 16;
    double *prices;
    RUN(cudaMallocManaged(&prices, n * sizeof(double)));
    std::fill_n(prices, n, 10.0);

    cublasHandle_t blas;
    RUN(cublasCreate(&blas));
    const double discount = 0.5;
    RUN(cublasDscal(blas, n, &discount, prices, 1));
    const double total = std::accumulate(prices, prices + n, 0.0);  // expect: missing-sync
    std::cout << total << '\n';

    RUN(cublasDestroy(blas));
    RUN(cudaFree(prices));
}
