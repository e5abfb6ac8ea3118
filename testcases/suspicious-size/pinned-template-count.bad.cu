// Bug: a typed pinned allocator passes its count as bytes (after https://github.com/llnl/Elemental/pull/36)
// lint-only
#include <algorithm>
#include <memory>
#include <cstdio>
#include <cstdlib>

inline void affirm(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Unpin {
    void operator()(void *p) const { affirm(cudaFreeHost(p)); }
};

template <typename G> std::unique_ptr<G[], Unpin> pinned(size_t entries) {
    G *block = nullptr;
    affirm(cudaMallocHost(&block, entries));  // expect: suspicious-size
    return std::unique_ptr<G[], Unpin>(block);
}

int main(int argc, char **argv) {
    const size_t height = argc > 1 ? std::atoi(argv[1]) : 90, width = 70;
    auto panel = pinned<double>(height * width);
    for (size_t i = 0; i < height * width; ++i) panel[i] = 1.0;
    std::printf("%g\n", *std::max_element(panel.get(), panel.get() + height * width));
}
