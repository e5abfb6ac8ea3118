// Bug: a writer task does not inherit its parent's device (after https://github.com/NVIDIA-Genomics-Research/GenomeWorks/pull/313)
// gpus: 2
// lint-only
#include <future>
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void abort_on(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

static size_t write_overlaps(const int *overlaps, size_t count) {
    cudaStream_t stream;
    abort_on(cudaStreamCreate(&stream));  // expect: thread-without-set-device
    std::vector<int> host(count);
    abort_on(cudaMemcpy(host.data(), overlaps, count * sizeof(int), cudaMemcpyDeviceToHost));
    abort_on(cudaStreamDestroy(stream));
    return host.size();
}

int main(int argc, char **argv) {
    const int gpu = argc > 1 ? std::atoi(argv[1]) : 1;
    abort_on(cudaSetDevice(gpu));
    int *overlaps;
    abort_on(cudaMalloc(&overlaps, 900 * sizeof(int)));
    abort_on(cudaMemset(overlaps, 0, 900 * sizeof(int)));
    auto written = std::async(std::launch::async, [=] {
        return write_overlaps(overlaps, 900);
    });
    std::printf("%zu overlaps\n", written.get());
    abort_on(cudaFree(overlaps));
}
