// Corrected form of: a host function deletes a request whose destructor frees device memory
// lint-only
#include <atomic>
#include <cstdio>
#include <cstdlib>

inline void serve(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

static std::atomic<int> answered{0};

struct Request {
    char *reply = nullptr;
    Request() { serve(cudaMalloc(&reply, 4096)); }
    ~Request() { serve(cudaFree(reply)); }
};

int main() {
    cudaStream_t stream;
    serve(cudaStreamCreate(&stream));
    auto *request = new Request;
    serve(cudaMemsetAsync(request->reply, ' ', 4096, stream));
    cudaHostFn_t finished = [](void *context) {
        ++answered;
    };
    serve(cudaLaunchHostFunc(stream, finished, request));
    serve(cudaStreamSynchronize(stream));
    delete request;
    serve(cudaStreamDestroy(stream));
    return answered == 1 ? 0 : 1;
}
