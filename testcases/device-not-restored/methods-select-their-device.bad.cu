// lint-only
// gpus: 2
// A library class bound to one GPU, used by a program that does its own CUDA work on another.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

struct ScopedDevice {
    int before;
    explicit ScopedDevice(int d) { CHECK(cudaGetDevice(&before)); CHECK(cudaSetDevice(d)); }
    ~ScopedDevice() { CHECK(cudaSetDevice(before)); }
};

__global__ void score(int *scores, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) scores[i] = 2 * i;
}

class Matcher {
public:
    void init(int device);
    int run();
    void destroy();
private:
    int device_ = 0;
    int *scores_ = nullptr;
};

void Matcher::init(int device) {
    device_ = device;
    ScopedDevice scope(device_);
    CHECK(cudaMalloc(&scores_, 64 * sizeof(int)));
}

int Matcher::run() {
    CHECK(cudaSetDevice(device_));  // expect: device-not-restored
    score<<<1, 64>>>(scores_, 64);
    CHECK(cudaGetLastError());
    int last = 0;
    CHECK(cudaMemcpy(&last, scores_ + 63, sizeof last, cudaMemcpyDeviceToHost));
    return last;
}

void Matcher::destroy() {
    ScopedDevice scope(device_);
    CHECK(cudaFree(scores_));
}

#ifndef NO_MAIN
int main() {
    CHECK(cudaSetDevice(0));
    Matcher matcher;
    matcher.init(1);
    int last = matcher.run();
    float *mine;  // meant for device 0
    CHECK(cudaMalloc(&mine, 256 * sizeof(float)));
    cudaPointerAttributes where;
    CHECK(cudaPointerGetAttributes(&where, mine));
    CHECK(cudaFree(mine));
    matcher.destroy();
    return last == 126 && where.device == 0 ? 0 : 1;
}
#endif
