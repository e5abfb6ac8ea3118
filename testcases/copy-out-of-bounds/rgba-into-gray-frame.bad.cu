// Bug: a one-channel result is downloaded with the four-channel input's size.
// lint-only
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define IMG_CHECK(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

__global__ void luma(const unsigned char *rgba, unsigned char *gray, size_t pixels) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pixels) gray[i] = (rgba[4 * i] + 2 * rgba[4 * i + 1] + rgba[4 * i + 2]) / 4;
}

int main(int argc, char **argv) {
  const size_t width = argc > 2 ? atoi(argv[1]) : 640, height = argc > 2 ? atoi(argv[2]) : 480;
  const size_t pixels = width * height, frame_bytes = pixels * 4;
  std::vector<unsigned char> frame(frame_bytes, 200), result(pixels);
  unsigned char *rgba, *gray;
  IMG_CHECK(cudaMalloc(&rgba, frame_bytes));
  IMG_CHECK(cudaMalloc(&gray, pixels));
  IMG_CHECK(cudaMemcpy(rgba, frame.data(), frame_bytes, cudaMemcpyHostToDevice));
  luma<<<(pixels + 255) / 256, 256>>>(rgba, gray, pixels);
  IMG_CHECK(cudaGetLastError());
  IMG_CHECK(cudaMemcpy(result.data(), gray, frame_bytes, cudaMemcpyDeviceToHost));  // expect: copy-out-of-bounds
  IMG_CHECK(cudaFree(rgba));
  IMG_CHECK(cudaFree(gray));
  return result[0] == 200 ? 0 : 1;
}
