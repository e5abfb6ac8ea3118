// Fixed: a struct is uploaded with one of its two arrays still pointing at the heap.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA_SAFE(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct Mesh { int count; float *area; float *pressure; };

__global__ void forces(const Mesh *mesh, float *out) {
  int f = blockIdx.x * blockDim.x + threadIdx.x;
  if (f < mesh->count) out[f] = mesh->area[f] * mesh->pressure[f];
}

int main(int argc, char **argv) {
  Mesh host;
  host.count = argc > 1 ? atoi(argv[1]) : 300;
  size_t bytes = host.count * sizeof(float);
  host.area = (float *)calloc(host.count, sizeof(float));
  host.pressure = (float *)calloc(host.count, sizeof(float));

  Mesh staged = host, *mesh;
  float *out;
  CUDA_SAFE(cudaMalloc(&staged.area, bytes));
  CUDA_SAFE(cudaMemcpy(staged.area, host.area, bytes, cudaMemcpyHostToDevice));
  CUDA_SAFE(cudaMalloc(&staged.pressure, bytes));
  CUDA_SAFE(cudaMemcpy(staged.pressure, host.pressure, bytes, cudaMemcpyHostToDevice));
  CUDA_SAFE(cudaMalloc(&mesh, sizeof(Mesh)));
  CUDA_SAFE(cudaMemcpy(mesh, &staged, sizeof(Mesh), cudaMemcpyHostToDevice));
  CUDA_SAFE(cudaMalloc(&out, bytes));
  forces<<<(host.count + 63) / 64, 64>>>(mesh, out);
  CUDA_SAFE(cudaGetLastError());
  CUDA_SAFE(cudaDeviceSynchronize());
  CUDA_SAFE(cudaFree(out));
  CUDA_SAFE(cudaFree(mesh));
  CUDA_SAFE(cudaFree(staged.area));
  CUDA_SAFE(cudaFree(staged.pressure));
  free(host.area);
  free(host.pressure);
  return 0;
}
