// Bug: the address of a __constant__ array is used as a copy destination
// lint-only
#include <array>
#include <cstdio>
#include <cstdlib>

inline void verify(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

namespace fir {
constexpr int kTaps = 5;
__constant__ float taps[kTaps];

__global__ void response(float *y) { y[threadIdx.x] = taps[threadIdx.x % kTaps]; }

void configure(const std::array<float, kTaps> &design) {
    verify(cudaMemcpy(&taps[0], design.data(), sizeof design, cudaMemcpyHostToDevice));  // expect: device-symbol-on-host  // allow: copy-direction
}
} // namespace fir

int main() {
    fir::configure({0.1f, 0.2f, 0.4f, 0.2f, 0.1f});
    float *y = nullptr;
    verify(cudaMalloc(&y, 32 * sizeof(float)));
    fir::response<<<1, 32>>>(y);
    verify(cudaGetLastError());
    verify(cudaDeviceSynchronize());
    verify(cudaFree(y));
}
