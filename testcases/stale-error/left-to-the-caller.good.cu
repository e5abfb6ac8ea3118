// A library carries on after a failure, and clears it.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void work() {}
void run() { work<<<1, 1>>>(); LAUNCHED(); }

void link_all(int count) {
    for (int peer = 1; peer < count; peer++) {
        cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
        if (status != cudaErrorPeerAccessAlreadyEnabled) OK(status); else (void)cudaGetLastError();
    }
}

void *try_pinned(size_t bytes) {
    void *block;
    if (cudaMallocHost(&block, bytes) == cudaSuccess) return block;
    (void)cudaGetLastError();
    return nullptr;
}

bool is_usable(int device) {
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, device) == cudaSuccess) return properties.major >= 8;
    (void)cudaGetLastError();
    return false;
}

cudaError_t passes_it_on(void *block) {
    cudaError_t status = cudaHostRegister(block, 64, 0);
    if (status != cudaSuccess) return status;
    return cudaHostUnregister(block);
}
