// lint-only
#include "ops.cuh"
#include <cstdio>
#include <cstdlib>

inline void enforce(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

int main(int argc, char **) {
    float *x, host[100] = {3};
    enforce(cudaMalloc(&x, sizeof host));
    enforce(cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice));
    enforce(activate(argc > 1 ? RELU : SQUARE, x, 100));
    enforce(cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost));
    enforce(cudaFree(x));
    std::printf("%g\n", host[0]);
}
