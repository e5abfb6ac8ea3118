#include "layer.h"
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define GPU_TRY(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

float *gpu_array(int count) {
  float *array;
  GPU_TRY(cudaMalloc((void **)&array, count * sizeof(float)));
  return array;
}
void gpu_push(float *to, const float *from, int count) {
  GPU_TRY(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyHostToDevice));
}
void gpu_release(float *array) { GPU_TRY(cudaFree(array)); }
