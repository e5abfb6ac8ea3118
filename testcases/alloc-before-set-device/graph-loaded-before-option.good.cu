// Fixed: a graph is uploaded before the device option is applied. After https://github.com/gunrock/gunrock/issues/757
// gpus: 2
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define GUARD(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct Options { int device, edges; };

__global__ void out_degree(const int2 *edges, int n) {
  if (threadIdx.x < n && edges[threadIdx.x].x < 0) printf("bad edge\n");
}

static int2 *load_edges(const Options &opt) {
  int2 *edges;
  GUARD(cudaMalloc(&edges, opt.edges * sizeof(int2)));
  GUARD(cudaMemset(edges, 0, opt.edges * sizeof(int2)));
  return edges;
}

int main(int argc, char **argv) {
  const Options opt{argc > 1 ? atoi(argv[1]) : 1, 100};
  GUARD(cudaSetDevice(opt.device));
  int2 *edges = load_edges(opt);
  out_degree<<<1, 128>>>(edges, opt.edges);
  GUARD(cudaGetLastError());
  GUARD(cudaDeviceSynchronize());
  GUARD(cudaFree(edges));
  return 0;
}
