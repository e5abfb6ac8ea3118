// Fixed: 1080 rows are not a multiple of the tile, so the bottom of the frame stays unpainted.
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

struct Frame {
  uchar4 *pixels;
  int width, height;
};

__global__ void paint(Frame frame, uchar4 colour) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= frame.width || y >= frame.height) return;
  frame.pixels[y * frame.width + x] = colour;
}

static dim3 tiles_over(const Frame &frame, dim3 tile) {
  return dim3((frame.width + tile.x - 1) / tile.x, (frame.height + tile.y - 1) / tile.y);
}

int main() {
  Frame frame = {nullptr, 1920, 1080};
  GPU_TRY(cudaMalloc(&frame.pixels, sizeof(uchar4) * frame.width * frame.height));
  const dim3 tile(16, 16);
  paint<<<tiles_over(frame, tile), tile>>>(frame, make_uchar4(0, 0, 64, 255));
  GPU_TRY(cudaGetLastError());
  GPU_TRY(cudaDeviceSynchronize());
  GPU_TRY(cudaFree(frame.pixels));
  return 0;
}
