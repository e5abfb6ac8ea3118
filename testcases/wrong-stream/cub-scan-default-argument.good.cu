// lint-only
// Turns weights into a cumulative distribution on the caller's stream.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#include <cub/device/device_scan.cuh>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void normalise(float *cdf, const float *sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) cdf[i] = sums[i] / sums[n - 1];
}

void make_cdf(float *cdf, const float *weights, int n, cudaStream_t stream) {
    if (n <= 0) return;
    float *sums;
    void *temp;
    size_t bytes = 0;
    CHECK(cudaMallocAsync(&sums, n * sizeof(float), stream));
    CHECK(cub::DeviceScan::InclusiveSum(nullptr, bytes, weights, sums, n));
    CHECK(cudaMallocAsync(&temp, bytes, stream));
    CHECK(cub::DeviceScan::InclusiveSum(temp, bytes, weights, sums, n, stream));
    normalise<<<(n + 127) / 128, 128, 0, stream>>>(cdf, sums, n);
    CHECK(cudaGetLastError());
    CHECK(cudaFreeAsync(temp, stream));
    CHECK(cudaFreeAsync(sums, stream));
}

#ifndef NO_MAIN
int main() {
    const int n = 1024;
    std::vector<float> host(n, 1.0f);
    float *weights, *cdf;
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&weights, n * sizeof(float)));
    CHECK(cudaMalloc(&cdf, n * sizeof(float)));
    CHECK(cudaMemcpy(weights, host.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaDeviceSynchronize());
    make_cdf(cdf, weights, n, stream);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(host.data(), cdf, n * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(weights));
    CHECK(cudaFree(cdf));
    CHECK(cudaStreamDestroy(stream));
    return host[n / 2 - 1] == 0.5f ? 0 : 1;
}
#endif
