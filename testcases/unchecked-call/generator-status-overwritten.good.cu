// Corrected form of: a cuRAND status is overwritten before anyone reads it
// link: -lcurand
// lint-only
#include <curand.h>
#include <cstdio>
#include <cstdlib>

inline void runtime(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

static bool draw(float *out, size_t paths) {
    curandGenerator_t rng;
    curandStatus_t status = curandCreateGenerator(&rng, CURAND_RNG_PSEUDO_DEFAULT);
    if (status != CURAND_STATUS_SUCCESS) return false;
    status = curandGenerateNormal(rng, out, paths, 0.f, 1.f);
    const bool drawn = status == CURAND_STATUS_SUCCESS;
    status = curandDestroyGenerator(rng);
    return drawn && status == CURAND_STATUS_SUCCESS;
}

int main(int argc, char **argv) {
    const size_t paths = argc > 1 ? std::atol(argv[1]) : 4096;
    float *shocks;
    runtime(cudaMalloc(&shocks, paths * sizeof(float)));
    const bool drawn = draw(shocks, paths);
    runtime(cudaFree(shocks));
    return drawn ? 0 : 1;
}
