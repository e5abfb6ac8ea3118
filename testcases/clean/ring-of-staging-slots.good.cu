// The host fills one pinned slot while the other uploads; each slot's event guards its reuse.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

struct Slot {
  short *samples;
  cudaEvent_t sent;
};

int main() {
  const int length = 4096, periods = 6;
  Slot ring[2];
  short *track;
  cudaStream_t stream;
  must(cudaStreamCreate(&stream));
  must(cudaMalloc(&track, periods * length * sizeof(short)));
  for (Slot &slot : ring) {
    must(cudaMallocHost(&slot.samples, length * sizeof(short)));
    must(cudaEventCreate(&slot.sent));
  }
  for (int period = 0; period < periods; ++period) {
    Slot &slot = ring[period & 1];
    if (period >= 2) must(cudaEventSynchronize(slot.sent));
    for (int i = 0; i < length; ++i) slot.samples[i] = static_cast<short>(period);
    must(cudaMemcpyAsync(track + period * length, slot.samples, length * sizeof(short), cudaMemcpyHostToDevice, stream));
    must(cudaEventRecord(slot.sent, stream));
  }
  must(cudaStreamSynchronize(stream));
  for (Slot &slot : ring) {
    must(cudaEventDestroy(slot.sent));
    must(cudaFreeHost(slot.samples));
  }
  must(cudaFree(track));
  must(cudaStreamDestroy(stream));
  return 0;
}
