#include "smooth.h"

#include <stdexcept>

constexpr int BLOCK = 128;

static void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

struct DeviceArray {
    float *data = nullptr;
    explicit DeviceArray(size_t bytes) { check(cudaMalloc(&data, bytes)); }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { (void)cudaFree(data); }
};

__global__ void average(const float *in, float *out, int n) {
    __shared__ float tile[BLOCK + 2];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    tile[t + 1] = i < n ? in[i] : 0;
    if (t == 0) {
        tile[0] = i > 0 ? in[i - 1] : 0;
        tile[BLOCK + 1] = i + BLOCK < n ? in[i + BLOCK] : 0;
    }
    __syncthreads();
    if (i < n)
        out[i] = (tile[t] + tile[t + 1] + tile[t + 2]) / 3;
}

std::vector<float> smooth(const std::vector<float> &signal) {
    int n = static_cast<int>(signal.size());
    std::vector<float> result(n);
    if (n == 0)
        return result;
    size_t bytes = n * sizeof(float);
    DeviceArray in(bytes), out(bytes);
    check(cudaMemcpy(in.data, signal.data(), bytes, cudaMemcpyHostToDevice));
    average<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in.data, out.data, n);
    check(cudaGetLastError());
    check(cudaMemcpy(result.data(), out.data, bytes, cudaMemcpyDeviceToHost));
    return result;
}
