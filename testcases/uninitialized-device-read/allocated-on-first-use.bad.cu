// lint-only
// A library that allocates on its first call, and forgets the upload.
#include <cstdlib>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)

__global__ void add(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x] + 1; }

static float *staging;

void add_one(float *out, const float *host) {
    if (!staging) OK(cudaMalloc(&staging, 128));
    add<<<1, 32>>>(out, staging); // expect: uninitialized-device-read
    OK(cudaGetLastError());
}
