// Bug: a view passed by value keeps its index list in host memory (after https://github.com/sonots/cumo/issues/88)
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define CU(call)                                                                      \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

typedef struct { const float *base; size_t *index; int length; } view_t;

__device__ float view_at(const view_t &v, int i) { return v.base[v.index[i]]; }
__global__ void materialise(view_t v, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < v.length) out[i] = view_at(v, i);
}

static view_t every_other(const float *base, int n) {
    view_t v = {base, NULL, n / 2};
    v.index = (size_t *)malloc(v.length * sizeof(size_t));
    for (int i = 0; i < v.length; i++) v.index[i] = 2 * i;
    return v;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 600;
    float *data, *picked;
    CU(cudaMalloc((void **)&data, n * sizeof(float)));
    CU(cudaMalloc((void **)&picked, n * sizeof(float)));
    CU(cudaMemset(data, 0, n * sizeof(float)));
    view_t v = every_other(data, n);
    materialise<<<v.length / 64 + 1, 64>>>(v, picked);  // expect: host-ptr-to-device
    CU(cudaGetLastError());
    CU(cudaDeviceSynchronize());
    free(v.index);
    CU(cudaFree(picked));
    CU(cudaFree(data));
    return 0;
}
