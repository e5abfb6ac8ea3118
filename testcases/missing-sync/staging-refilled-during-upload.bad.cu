// Bug: the one pinned staging buffer is refilled while the previous batch is still uploading from it.
// lint-only
#include <algorithm>
#include <stdexcept>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void raise_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T> class Uploader {
 public:
  explicit Uploader(size_t count) : count_(count) {
    raise_on(cudaMallocHost(&staging_, count * sizeof(T)));
    raise_on(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  Uploader(const Uploader &) = delete;
  ~Uploader() {
    (void)cudaStreamDestroy(stream_);
    (void)cudaFreeHost(staging_);
  }
  void send(T *target, T label) {
    std::fill_n(staging_, count_, label);  // expect: missing-sync
    raise_on(cudaMemcpyAsync(target, staging_, count_ * sizeof(T), cudaMemcpyHostToDevice, stream_));
  }
  void drain() { raise_on(cudaStreamSynchronize(stream_)); }

 private:
  size_t count_;
  T *staging_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

int main() {
  const size_t batch = 1 << 18;
  int *labels;
  raise_on(cudaMalloc(&labels, 8 * batch * sizeof(int)));
  Uploader<int> uploader(batch);
  for (int i = 0; i < 8; ++i) uploader.send(labels + i * batch, i);
  uploader.drain();
  raise_on(cudaFree(labels));
  return 0;
}
