// Bug: a stream callback queues the next piece of work itself.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

class Eraser {
 public:
  Eraser() {
    must(cudaStreamCreate(&stream_));
    must(cudaMalloc(&region_, kChunks * kChunkBytes));
  }
  Eraser(const Eraser &) = delete;
  ~Eraser() {
    must(cudaFree(region_));
    must(cudaStreamDestroy(stream_));
  }
  int run() {
    for (int round = 0; round < kChunks / 2; ++round) {
      must(cudaMemsetAsync(region_ + 2 * round * kChunkBytes, 0, kChunkBytes, stream_));
      must(cudaStreamAddCallback(stream_, &Eraser::trampoline, this, 0));
      must(cudaStreamSynchronize(stream_));
    }
    must(cudaStreamSynchronize(stream_));
    return rounds_;
  }

 private:
  static void CUDART_CB trampoline(cudaStream_t, cudaError_t status, void *self) {
    if (status == cudaSuccess) static_cast<Eraser *>(self)->on_done();
  }
  void on_done() {
    ++rounds_;
    erase_odd_chunk();
  }
  void erase_odd_chunk() {
    char *chunk = region_ + (2 * rounds_ - 1) * kChunkBytes;
    must(cudaMemsetAsync(chunk, 0, kChunkBytes, stream_));  // expect: cuda-call-in-callback
  }

  static const int kChunks = 4, kChunkBytes = 4096;
  cudaStream_t stream_;
  char *region_;
  int rounds_ = 0;
};

int main() { return Eraser().run() == 2 ? 0 : 1; }
