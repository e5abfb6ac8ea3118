// Fixed: cached rows are uploaded with the kind of a download. After https://github.com/rusty1s/pyg_autoscale/issues/19
// lint-only
#include <utility>
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define AT_CHECK(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

template <typename T>
void pull_rows(T *dst, const T *src, const std::vector<std::pair<int, int>> &runs, int width, cudaStream_t s) {
  for (auto [first, count] : runs) {
    AT_CHECK(cudaMemcpyAsync(dst, src + first * width, count * width * sizeof(T), cudaMemcpyHostToDevice, s));
    dst += count * width;
  }
}

int main() {
  const int width = 16;
  float *history, *batch;
  cudaStream_t stream;
  AT_CHECK(cudaStreamCreate(&stream));
  AT_CHECK(cudaMallocHost(&history, 100 * width * sizeof(float)));
  AT_CHECK(cudaMalloc(&batch, 12 * width * sizeof(float)));
  for (int i = 0; i < 100 * width; ++i) history[i] = i;
  pull_rows(batch, history, {{3, 4}, {40, 8}}, width, stream);
  AT_CHECK(cudaStreamSynchronize(stream));
  AT_CHECK(cudaFree(batch));
  AT_CHECK(cudaFreeHost(history));
  AT_CHECK(cudaStreamDestroy(stream));
  return 0;
}
