// A reset of either device ends peer access, and the program does not enable it again.
// gpus: 2
#include <cstdlib>
#include <cuda_runtime.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess)
        exit(1);
}

__global__ void fill(int *values) { values[threadIdx.x] = 1; }

int main() {
    int *values;
    check(cudaSetDevice(0));
    check(cudaDeviceEnablePeerAccess(1, 0));
    check(cudaSetDevice(1));
    check(cudaDeviceReset());
    check(cudaMalloc(&values, 32 * sizeof(int)));
    check(cudaSetDevice(0));
    fill<<<1, 32>>>(values); // expect-guard: wrong-device-ptr
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaFree(values));
}
