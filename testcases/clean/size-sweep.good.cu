// A benchmark doubles a size more often than the engine unrolls.
// lint-only
__global__ void touch(float *values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

bool sweep(float *values, int largest) {
    for (int count = 1024; count <= largest; count *= 2)
        touch<<<count / 256, 256>>>(values);
    return cudaGetLastError() == cudaSuccess;
}
