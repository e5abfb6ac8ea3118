// Corrected form of: a CPU convergence test reads a device-only work array (after https://github.com/code-saturne/code_saturne/issues/164)
// lint-only
#include <cmath>
#include <cstdio>
#include <cstdlib>

inline void must(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

enum class Place { Host, Device, Shared };

template <typename T> T *reserve(size_t count, Place place) {
    void *raw = nullptr;
    switch (place) {
    case Place::Host: raw = std::malloc(count * sizeof(T)); break;
    case Place::Device: must(cudaMalloc(&raw, count * sizeof(T))); break;
    case Place::Shared: must(cudaMallocManaged(&raw, count * sizeof(T))); break;
    }
    return static_cast<T *>(raw);
}

__global__ void relax(double *r, int n, int sweep) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) r[i] = 1.0 / (1 << sweep);
}

int main(int argc, char **argv) {
    const int cells = argc > 1 ? std::atoi(argv[1]) : 900;
    double *residual = reserve<double>(cells, Place::Shared);
    int sweep = 0;
    for (; sweep < 20; ++sweep) {
        relax<<<1, 128>>>(residual, cells, sweep);
        must(cudaGetLastError());
        must(cudaDeviceSynchronize());
        double worst = 0;
        for (int i = 0; i < cells; ++i) worst = std::fmax(worst, residual[i]);
        if (worst < 1e-3) break;
    }
    std::printf("%d sweeps\n", sweep);
    must(cudaFree(residual));
}
