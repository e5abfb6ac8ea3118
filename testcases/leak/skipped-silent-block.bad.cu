// Bug: a continue skips the release of a per-block spectrum
// link: -lcufft
// lint-only
#include <cufft.h>
#include <iostream>

template <class Status> void need_at(Status status, const char *text, int line) {
    if (static_cast<int>(status) == 0) return;
    std::cerr << "line " << line << ": " << text << " gave " << static_cast<int>(status) << '\n';
    std::exit(3);
}
#define NEED(expr) need_at((expr), #expr, __LINE__)

int main(int argc, char **argv) {
    const int length = 512, blocks = argc > 1 ? std::atoi(argv[1]) : 6;
    cufftHandle plan;
    NEED(cufftPlan1d(&plan, length, CUFFT_C2C, 1));
    for (int b = 0; b < blocks; ++b) {
        cufftComplex *spectrum;
        NEED(cudaMalloc(&spectrum, length * sizeof(cufftComplex)));  // expect: leak
        NEED(cudaMemset(spectrum, b % 2 ? 0x3c : 0, length * sizeof(cufftComplex)));
        NEED(cufftExecC2C(plan, spectrum, spectrum, CUFFT_FORWARD));
        cufftComplex dc;
        NEED(cudaMemcpy(&dc, spectrum, sizeof dc, cudaMemcpyDeviceToHost));
        if (dc.x == 0) continue;
        std::cout << "block " << b << " has offset " << dc.x / length << '\n';
        NEED(cudaFree(spectrum));
    }
    NEED(cufftDestroy(plan));
}
