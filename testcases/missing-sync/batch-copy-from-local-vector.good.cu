// lint-only
// Uploads a table of row starts through the batched copy of CUDA 13.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

static void copy_async(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    size_t first = 0;
    CHECK(cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, stream));
}

void upload_row_starts(int *device, int rows, int width, cudaStream_t stream) {
    std::vector<int> starts(rows);
    for (int r = 0; r < rows; ++r) starts[r] = r * width;
    copy_async(device, starts.data(), starts.size() * sizeof(int), stream);
    CHECK(cudaStreamSynchronize(stream));
}

#ifndef NO_MAIN
int main() {
    cudaStream_t stream;
    int *device, got = 0;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&device, 1000 * sizeof(int)));
    upload_row_starts(device, 1000, 24, stream);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(&got, device + 1, sizeof got, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(device));
    CHECK(cudaStreamDestroy(stream));
    return got == 24 ? 0 : 1;
}
#endif
