#include "cloud.hpp"
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA_VERIFY(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

Cloud::~Cloud() { CUDA_VERIFY(cudaFree(xyz_)); }

void Cloud::assign(const float *xyz, std::size_t points) {
  if (points > capacity_) {
    CUDA_VERIFY(cudaMalloc(&xyz_, 3 * points * sizeof(float)));  // expect: leak
    capacity_ = points;
  }
  CUDA_VERIFY(cudaMemcpy(xyz_, xyz, 3 * points * sizeof(float), cudaMemcpyHostToDevice));
}
