// Only the second stream is synchronised, but it waits for the first one's download.
// lint-only
#include <stdexcept>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void raise_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void count_hits(int *hits) { *hits = 7; }

static void order_after(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t mark;
  raise_on(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming));
  raise_on(cudaEventRecord(mark, earlier));
  raise_on(cudaStreamWaitEvent(later, mark, 0));
  raise_on(cudaEventDestroy(mark));
}

int main() {
  cudaStream_t compute, transfer;
  int *device, *host;
  raise_on(cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking));
  raise_on(cudaStreamCreateWithFlags(&transfer, cudaStreamNonBlocking));
  raise_on(cudaMalloc(&device, sizeof(int)));
  raise_on(cudaMallocHost(&host, sizeof(int)));
  count_hits<<<1, 1, 0, compute>>>(device);
  raise_on(cudaGetLastError());
  order_after(transfer, compute);
  raise_on(cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDeviceToHost, transfer));
  order_after(compute, transfer);
  raise_on(cudaStreamSynchronize(compute));
  const int hits = *host;
  raise_on(cudaFreeHost(host));
  raise_on(cudaFree(device));
  raise_on(cudaStreamDestroy(transfer));
  raise_on(cudaStreamDestroy(compute));
  return hits == 7 ? 0 : 1;
}
