// lint-only
// needs-kernels
// Unpacks two 4-bit values from each byte.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void unpack(float *out, const uint8_t *packed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[2 * i] = packed[i] & 15;
    out[2 * i + 1] = packed[i] >> 4;
}

void unpack_weights(float *out, const uint8_t *packed, int bytes, cudaStream_t stream) {
    if (bytes <= 0) return;
    int blocks = (bytes + 255) / 256;
    unpack<<<blocks, 256, 0, stream>>>(out, packed);  // expect: kernel-out-of-bounds
    CHECK(cudaGetLastError());
}

#ifndef NO_MAIN
int main(int argc, char **argv) {
    int bytes = argc > 1 ? atoi(argv[1]) : 48;
    uint8_t *packed;
    float *out;
    CHECK(cudaMalloc(&packed, bytes));
    CHECK(cudaMalloc(&out, 2 * sizeof(float) * bytes));
    CHECK(cudaMemset(packed, 0x21, bytes));
    unpack_weights(out, packed, bytes, nullptr);
    float got[2];
    CHECK(cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(packed));
    CHECK(cudaFree(out));
    return got[0] == 1 && got[1] == 2 ? 0 : 1;
}
#endif
