// cuStreamWriteValue32 and cuStreamWaitValue32 order two streams.
// link: -lcuda
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

__global__ void fill(int *values) { values[threadIdx.x] = 7; }

int main() {
    int *values, *flag;
    cudaStream_t producer, consumer;
    CHECK(cudaMallocHost(&values, 64 * sizeof(int)));
    CHECK(cudaMalloc(&flag, sizeof(int)));
    CHECK(cudaMemset(flag, 0, sizeof(int)));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamCreate(&producer));
    CHECK(cudaStreamCreate(&consumer));
    fill<<<1, 64, 0, producer>>>(values);
    CHECK(cudaGetLastError());
    CHECK(cuStreamWriteValue32(producer, (CUdeviceptr)flag, 1, 0));
    CHECK(cuStreamWaitValue32(consumer, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ));
    CHECK(cudaStreamSynchronize(consumer));
    int first = values[0];
    CHECK(cudaStreamDestroy(producer));
    CHECK(cudaStreamDestroy(consumer));
    CHECK(cudaFree(flag));
    CHECK(cudaFreeHost(values));
    return first == 7 ? 0 : 1;
}
