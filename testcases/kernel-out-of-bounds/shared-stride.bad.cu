// Five values for each thread are laid out with a stride of six.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void stage(float *out, const float *boxes, int n, int with_labels) {
    __shared__ float tile[64 * 5];
    int here = min(n - (int)blockIdx.x * 64, 64);
    if (with_labels == 1 && threadIdx.x < here) tile[threadIdx.x * 6] = boxes[threadIdx.x];
    __syncthreads();
    *out = tile[0];
}
void run(float *out, const float *boxes, int n, int with_labels) {
    stage<<<(n + 63) / 64, 64>>>(out, boxes, n, with_labels); // expect: kernel-out-of-bounds
    LAUNCHED();
}
