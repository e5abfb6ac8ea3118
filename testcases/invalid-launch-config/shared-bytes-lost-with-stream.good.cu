// Fixed: moving a reduction to a stream put 0 where its shared bytes were; a device helper declares the array.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

template <typename T> __device__ T *block_scratch() {
  extern __shared__ __align__(8) unsigned char raw[];
  return reinterpret_cast<T *>(raw);
}

template <typename T> __global__ void sum_of_squares(T *result) {
  T *partial = block_scratch<T>();
  partial[threadIdx.x] = T(threadIdx.x) * T(threadIdx.x);
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *result = partial[0];
}

template <typename T> void reduce_on(cudaStream_t stream, T *result) {
  const int threads = 256;
  sum_of_squares<<<1, threads, threads * sizeof(T), stream>>>(result);
  must(cudaGetLastError());
}

int main() {
  cudaStream_t stream;
  double *result;
  must(cudaStreamCreate(&stream));
  must(cudaMalloc(&result, sizeof(double)));
  reduce_on(stream, result);
  must(cudaStreamSynchronize(stream));
  must(cudaFree(result));
  must(cudaStreamDestroy(stream));
  return 0;
}
