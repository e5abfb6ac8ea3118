// Fixed: page-locked heap memory is released as though CUDA had allocated it.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define CU_ASSERT(ans) report_at((ans), __LINE__)

struct Ring { unsigned char *slots; size_t bytes; };

static Ring ring_open(size_t pages) {
  Ring ring = {NULL, pages * 4096};
  ring.slots = (unsigned char *)aligned_alloc(4096, ring.bytes);
  if (!ring.slots) exit(1);
  CU_ASSERT(cudaHostRegister(ring.slots, ring.bytes, cudaHostRegisterDefault));
  return ring;
}

static void ring_close(Ring *ring) {
  CU_ASSERT(cudaHostUnregister(ring->slots));
  free(ring->slots);
  ring->slots = NULL;
}

int main() {
  Ring ring = ring_open(16);
  ring.slots[0] = 0x47;
  ring_close(&ring);
  return 0;
}
