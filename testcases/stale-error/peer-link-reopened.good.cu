// Corrected form of: re-initialisation accepts "peer access already enabled" and leaves it pending (after https://github.com/kvcache-ai/Mooncake/pull/1470)
// gpus: 2
// lint-only
#include <stdexcept>

inline void confirm(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

__global__ void ping(int *mailbox) { *mailbox = 1; }

struct Link {
    int peer;
    void open() const {
        int reachable = 0;
        confirm(cudaDeviceCanAccessPeer(&reachable, 0, peer));
        if (!reachable) return;
        const auto result = cudaDeviceEnablePeerAccess(peer, 0);
        if (result != cudaErrorPeerAccessAlreadyEnabled) confirm(result);
        else cudaGetLastError();
    }
};

int main() {
    confirm(cudaSetDevice(0));
    int *mailbox;
    confirm(cudaMalloc(&mailbox, sizeof(int)));
    const Link link{1};
    for (int epoch = 0; epoch < 2; ++epoch) {
        link.open();
        ping<<<1, 1>>>(mailbox);
        confirm(cudaGetLastError());
    }
    confirm(cudaDeviceSynchronize());
    confirm(cudaFree(mailbox));
}
