// Corrected form of: a templated tile needs 64 KiB of shared memory and never opts in
// lint-only
#include <stdexcept>

inline void test(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

template <int Tile> __global__ void flip(float *out) {
    extern __shared__ float tile[];
    for (int i = threadIdx.x; i < Tile * Tile; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < Tile * Tile; i += blockDim.x) out[i] = tile[i % Tile * Tile + i / Tile];
}

template <int Tile> void run_flip(float *out, cudaStream_t stream = nullptr) {
    constexpr int shared = Tile * Tile * sizeof(float);
    auto kernel = flip<Tile>;
    if (shared > 48 * 1024) test(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    kernel<<<1, 256, shared, stream>>>(out);
    test(cudaGetLastError());
}

int main() {
    float *out;
    test(cudaMalloc(&out, 128 * 128 * sizeof(float)));
    run_flip<64>(out);
    run_flip<128>(out);
    test(cudaDeviceSynchronize());
    test(cudaFree(out));
}
