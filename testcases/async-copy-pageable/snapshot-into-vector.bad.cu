// Bug: a snapshot meant to overlap the next step is downloaded into a plain vector.
// lint-only
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

struct Snapshot {
  explicit Snapshot(size_t cells) : values(cells) {
  }
  Snapshot(const Snapshot &) = delete;
  size_t bytes() const { return values.size() * sizeof(double); }
  void begin(const double *field, cudaStream_t io) {
    must(cudaMemcpyAsync(values.data(), field, bytes(), cudaMemcpyDeviceToHost, io));  // expect: async-copy-pageable
  }
  std::vector<double> values;
};

int main() {
  Snapshot snapshot(1 << 18);
  double *field;
  cudaStream_t io;
  must(cudaStreamCreate(&io));
  must(cudaMalloc(&field, snapshot.bytes()));
  must(cudaMemsetAsync(field, 0, snapshot.bytes(), io));
  snapshot.begin(field, io);
  must(cudaStreamSynchronize(io));
  printf("%g\n", snapshot.values.front());
  must(cudaFree(field));
  must(cudaStreamDestroy(io));
  return 0;
}
