// Legal: a flag remembers which allocator a buffer came from, and the tolerated failure is cleared
// lint-only
#include <cstring>
#include <cstdio>
#include <cstdlib>

inline void rt(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct HostBlock {
    void *bytes = nullptr;
    bool pinned = false;
    HostBlock(size_t size, bool try_pinned) {
        if (try_pinned) {
            pinned = cudaMallocHost(&bytes, size) == cudaSuccess;
            if (!pinned) std::fprintf(stderr, "not pinned: %s\n", cudaGetErrorName(cudaGetLastError()));
        }
        if (!pinned && !(bytes = std::malloc(size))) std::abort();
    }
    ~HostBlock() { pinned ? rt(cudaFreeHost(bytes)) : std::free(bytes); }
};

int main() {
    const size_t size = 1 << 18;
    HostBlock block(size, !std::getenv("NO_PINNED"));
    std::memset(block.bytes, 9, size);
    float *weights;
    rt(cudaMalloc(&weights, size));
    rt(cudaMemcpy(weights, block.bytes, size, cudaMemcpyHostToDevice));
    rt(cudaFree(weights));
}
