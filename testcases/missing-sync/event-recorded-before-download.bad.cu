// Bug: the event that the host waits for marks the kernel's end, not the download's.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define GPU_TRY(call)                                                               \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct Residual {
  float norm;
  int iterations;
};

__global__ void solve(Residual *state) { *state = Residual{0.001f, 12}; }

static void enqueue(Residual *host, Residual *device, cudaStream_t stream, cudaEvent_t ready) {
  solve<<<1, 1, 0, stream>>>(device);
  GPU_TRY(cudaGetLastError());
  GPU_TRY(cudaEventRecord(ready, stream));
  GPU_TRY(cudaMemcpyAsync(host, device, sizeof(Residual), cudaMemcpyDeviceToHost, stream));
}

int main() {
  Residual *host, *device;
  cudaStream_t stream;
  cudaEvent_t ready;
  GPU_TRY(cudaHostAlloc(&host, sizeof(Residual), cudaHostAllocDefault));
  GPU_TRY(cudaMalloc(&device, sizeof(Residual)));
  GPU_TRY(cudaStreamCreate(&stream));
  GPU_TRY(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
  enqueue(host, device, stream, ready);
  GPU_TRY(cudaEventSynchronize(ready));
  printf("residual %g\n", host->norm);  // expect: missing-sync
  GPU_TRY(cudaStreamSynchronize(stream));
  GPU_TRY(cudaEventDestroy(ready));
  GPU_TRY(cudaStreamDestroy(stream));
  GPU_TRY(cudaFree(device));
  GPU_TRY(cudaFreeHost(host));
  return 0;
}
