// lint-only
// gpus: 2
// A launcher that opts its kernel in to 64 KB of shared memory on first use.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void tile_sum(int *out, int n) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = i;
    __syncthreads();
    if (threadIdx.x == 0) *out = tile[1] + tile[n - 1];
}

void launch_tile_sum(int *out, cudaStream_t stream) {
    constexpr int bytes = 64 * 1024;
    static bool raised_on[16] = {};
    int device;
    CHECK(cudaGetDevice(&device));
    bool &raised = raised_on[device];
    if (!raised) {
        CHECK(cudaFuncSetAttribute(tile_sum, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        raised = true;
    }
    tile_sum<<<1, 128, bytes, stream>>>(out, bytes / sizeof(int));
    CHECK(cudaGetLastError());
}

#ifndef NO_MAIN
int main() {
    int wrong = 0;
    for (int device = 0; device < 2; ++device) {
        CHECK(cudaSetDevice(device));
        int *out, got = 0;
        CHECK(cudaMalloc(&out, sizeof(int)));
        launch_tile_sum(out, nullptr);
        CHECK(cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost));
        CHECK(cudaFree(out));
        wrong += got != 16384;
    }
    return wrong ? 1 : 0;
}
#endif
