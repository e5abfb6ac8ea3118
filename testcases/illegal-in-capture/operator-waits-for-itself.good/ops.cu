#include "ops.cuh"

static __global__ void add_bias_kernel(float *activations, int count, float bias) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) activations[i] += bias;
}

static void finish(cudaStream_t stream) {
  GPU_TRY(cudaGetLastError());
  cudaStreamCaptureStatus capture;
  GPU_TRY(cudaStreamIsCapturing(stream, &capture));
  if (capture == cudaStreamCaptureStatusNone) GPU_TRY(cudaStreamSynchronize(stream));
}

void add_bias(float *activations, int count, float bias, cudaStream_t stream) {
  add_bias_kernel<<<(count + 127) / 128, 128, 0, stream>>>(activations, count, bias);
  finish(stream);
}
