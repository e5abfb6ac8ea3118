// A thread may allocate during a global capture while it has switched itself to the relaxed mode.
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

class RelaxedCapture {
 public:
  RelaxedCapture() { GPU_TRY(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  ~RelaxedCapture() { GPU_TRY(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

static void *grow_pool(size_t bytes) {
  RelaxedCapture relaxed;
  void *block = nullptr;
  GPU_TRY(cudaMalloc(&block, bytes));
  return block;
}

int main() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  GPU_TRY(cudaStreamCreate(&stream));
  GPU_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  void *block = grow_pool(4096);
  GPU_TRY(cudaMemsetAsync(block, 0, 4096, stream));
  GPU_TRY(cudaStreamEndCapture(stream, &graph));
  GPU_TRY(cudaGraphInstantiate(&replay, graph, 0));
  GPU_TRY(cudaGraphLaunch(replay, stream));
  GPU_TRY(cudaStreamSynchronize(stream));
  GPU_TRY(cudaGraphExecDestroy(replay));
  GPU_TRY(cudaGraphDestroy(graph));
  GPU_TRY(cudaFree(block));
  GPU_TRY(cudaStreamDestroy(stream));
  return 0;
}
