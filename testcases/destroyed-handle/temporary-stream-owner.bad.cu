// Bug: a stream handle is taken from a temporary owner
// lint-only
#include <cstdio>
#include <cstdlib>

inline void good(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

class Queue {
    cudaStream_t handle_;

public:
    Queue() { good(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
    Queue(const Queue &) = delete;
    ~Queue() { good(cudaStreamDestroy(handle_)); }
    operator cudaStream_t() const { return handle_; }
};

int main(int argc, char **argv) {
    const size_t bytes = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 8192;
    char *mask;
    good(cudaMalloc(&mask, bytes));
    cudaStream_t lane = Queue();
    good(cudaMemsetAsync(mask, 1, bytes, lane));  // expect: destroyed-handle
    good(cudaDeviceSynchronize());
    good(cudaFree(mask));
}
