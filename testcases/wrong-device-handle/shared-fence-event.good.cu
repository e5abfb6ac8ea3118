// Corrected form of: one cached event is recorded on the streams of two devices (after https://github.com/rapidsai/rmm/issues/1306)
// gpus: 2
// lint-only
#include <cstdio>
#include <cstdlib>

inline void want(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

class Fence {
    cudaEvent_t event_ = nullptr;

public:
    void wait_for(cudaStream_t stream) {
        if (!event_) want(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
        want(cudaEventRecord(event_, stream));
        want(cudaEventSynchronize(event_));
    }
    ~Fence() {
        if (event_) want(cudaEventDestroy(event_));
    }
};

static void flush(int device, Fence &fence) {
    want(cudaSetDevice(device));
    cudaStream_t stream;
    want(cudaStreamCreate(&stream));
    fence.wait_for(stream);
    want(cudaStreamDestroy(stream));
}

int main() {
    Fence fences[2];
    flush(0, fences[0]);
    flush(1, fences[1]);
}
