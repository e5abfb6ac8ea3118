// Corrected form of: a prefetcher uploads from new[] memory and expects overlap
// lint-only
#include <memory>
#include <cstdio>
#include <cstdlib>

inline void io(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Prefetcher {
    static constexpr size_t kBytes = 3 * 224 * 224;
    unsigned char *staging, *batch;
    cudaStream_t copier;
    Prefetcher() {
        io(cudaMallocHost(&staging, kBytes));
        io(cudaMalloc(&batch, kBytes));
        io(cudaStreamCreateWithFlags(&copier, cudaStreamNonBlocking));
    }
    void next(int label) {
        for (size_t i = 0; i < kBytes; ++i) staging[i] = label;
        io(cudaMemcpyAsync(batch, staging, kBytes, cudaMemcpyDefault, copier));
    }
    void wait() { io(cudaStreamSynchronize(copier)); }
    ~Prefetcher() {
        io(cudaStreamDestroy(copier));
        io(cudaFree(batch));
        io(cudaFreeHost(staging));
    }
};

int main() {
    auto loader = std::make_shared<Prefetcher>();
    for (int step = 0; step < 3; ++step) {
        loader->next(step);
        loader->wait();
    }
}
