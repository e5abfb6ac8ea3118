// Bug: the last chunk of a signal is copied at full length
// lint-only
#include <algorithm>
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void pass(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

constexpr size_t kSamples = 10000, kChunk = 4096;

int main() {
    std::vector<float2> signal(kSamples, float2{1, 0});
    float2 *window;
    pass(cudaMalloc(&window, kChunk * sizeof(float2)));
    int chunks = 0;
    for (size_t at = 0; at < kSamples; at += kChunk) {
        const size_t take = kChunk;
        pass(cudaMemcpy(window, signal.data() + at, take * sizeof(float2), cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds
        ++chunks;
    }
    pass(cudaFree(window));
    std::printf("%d chunks\n", chunks);
}
