// Bug: the launch's status is looked at only when tracing is switched on.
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

class Quantiser {
 public:
  explicit Quantiser(bool trace) : trace_(trace) { GPU_TRY(cudaMalloc(&levels_, kCount * sizeof(int))); }
  Quantiser(const Quantiser &) = delete;
  ~Quantiser() { GPU_TRY(cudaFree(levels_)); }
  int top_level(int step);

 private:
  static const int kCount = 512;
  int *levels_ = nullptr;
  bool trace_;
};

__global__ void quantise(int *levels, int step) { levels[threadIdx.x] = threadIdx.x / step; }

int Quantiser::top_level(int step) {
  quantise<<<1, kCount>>>(levels_, step);  // expect: unchecked-launch
  if (trace_) {
    GPU_TRY(cudaPeekAtLastError());
    fprintf(stderr, "quantised with step %d\n", step);
  }
  int top = 0;
  GPU_TRY(cudaMemcpy(&top, levels_ + kCount - 1, sizeof top, cudaMemcpyDeviceToHost));
  return top;
}

int main() {
  Quantiser quantiser(false);
  printf("%d\n", quantiser.top_level(16));
  return 0;
}
