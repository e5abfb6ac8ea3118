// Bug: the host loop tests a __device__ flag directly
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define SAFE(call)                                                                    \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

__device__ int grew;

__global__ void spread(int *level, int n, int depth) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v + 1 < n && level[v] == depth) {
        level[v + 1] = depth + 1;
        grew = 1;
    }
}

int main(void) {
    int *level, depth = 0, again;
    SAFE(cudaMalloc(&level, 40 * sizeof(int)));
    SAFE(cudaMemset(level, -1, 40 * sizeof(int)));
    SAFE(cudaMemset(level, 0, sizeof(int)));
    do {
        again = 0;
        SAFE(cudaMemcpyToSymbol(grew, &again, sizeof again));
        spread<<<1, 64>>>(level, 40, depth++);
        SAFE(cudaGetLastError());
        SAFE(cudaDeviceSynchronize());
        again = grew;  // expect: device-symbol-on-host
    } while (again);
    SAFE(cudaFree(level));
    return depth != 40;
}
