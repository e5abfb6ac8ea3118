// Bug: the launch loop does not select each slab's device
// gpus: 2
// lint-only
#include <array>
#include <stdexcept>

inline void chk(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

struct Slab { int device; float *heat; };

__global__ void ignite(float *heat) { heat[threadIdx.x] = 300.f; }

int main() {
    std::array<Slab, 2> slabs;
    for (int d = 0; d < 2; ++d) {
        slabs[d].device = d;
        chk(cudaSetDevice(d));
        chk(cudaMalloc(&slabs[d].heat, 512 * sizeof(float)));
    }
    for (const Slab &slab : slabs) {
        ignite<<<1, 512>>>(slab.heat);  // expect: wrong-device-ptr
        chk(cudaGetLastError());
    }
    for (const auto &[device, heat] : slabs) {
        chk(cudaSetDevice(device));
        chk(cudaDeviceSynchronize());
        chk(cudaFree(heat));
    }
}
