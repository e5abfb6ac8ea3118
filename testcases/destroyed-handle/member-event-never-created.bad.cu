// Bug: a pipeline creates its streams but not the event that links them.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define RT(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

__global__ void stage(int id) { printf("stage %d\n", id); }

class Pipeline {
  cudaStream_t decode_, render_;
  cudaEvent_t decoded_;

 public:
  Pipeline() {
    RT(cudaStreamCreate(&decode_));
    RT(cudaStreamCreate(&render_));
  }
  ~Pipeline() {
    RT(cudaStreamDestroy(decode_));
    RT(cudaStreamDestroy(render_));
  }
  void frame() {
    stage<<<1, 1, 0, decode_>>>(0);
    RT(cudaEventRecord(decoded_, decode_));  // expect: destroyed-handle
    RT(cudaStreamWaitEvent(render_, decoded_));  // allow: destroyed-handle
    stage<<<1, 1, 0, render_>>>(1);
    RT(cudaGetLastError());
    RT(cudaStreamSynchronize(render_));
  }
};

int main() {
  Pipeline pipeline;
  pipeline.frame();
  return 0;
}
