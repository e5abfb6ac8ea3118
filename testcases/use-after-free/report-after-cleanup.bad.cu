// Bug: a summary reads managed results after the shared clean-up has freed them.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CUCHK(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

static int *hits;

__global__ void tally(int *total) { atomicAdd(total, threadIdx.x % 3 == 0); }

static void setup(void) {
  CUCHK(cudaMallocManaged(&hits, sizeof *hits));
  *hits = 0;
}

static void cleanup(void) { CUCHK(cudaFree(hits)); }

static void summary(FILE *out) {
  fprintf(out, "%d hits\n", *hits);  // expect: use-after-free
}

int main(void) {
  setup();
  tally<<<4, 96>>>(hits);
  CUCHK(cudaGetLastError());
  CUCHK(cudaDeviceSynchronize());
  cleanup();
  summary(stdout);
  return 0;
}
