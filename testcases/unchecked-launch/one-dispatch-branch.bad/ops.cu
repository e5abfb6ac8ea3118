#include "ops.cuh"

template <Activation A> __global__ void apply(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = A == RELU ? fmaxf(x[i], 0.f) : x[i] * x[i];
}

cudaError_t activate(Activation kind, float *x, int n) {
    const int blocks = (n + 255) / 256;
    switch (kind) {
    case RELU:
        apply<RELU><<<blocks, 256>>>(x, n);
        return cudaGetLastError();
    case SQUARE:
        apply<SQUARE><<<blocks, 256>>>(x, n);  // expect: unchecked-launch
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}
