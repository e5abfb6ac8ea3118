// Bug: a packet template is copied with a fixed kind into a pool that lives on the CPU. After https://github.com/NVIDIA/daqiri/pull/231
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define NV(ans) report_at((ans), __LINE__)

enum class Kind { Device, Heap };
struct Pool { Kind kind; char *base; };

static Pool open_pool(Kind kind, size_t bytes) {
  Pool pool{kind, nullptr};
  switch (kind) {
    case Kind::Device: NV(cudaMalloc(&pool.base, bytes)); break;
    case Kind::Heap: pool.base = new char[bytes]; break;
  }
  return pool;
}

static void close_pool(Pool &pool) {
  if (pool.kind == Kind::Device) NV(cudaFree(pool.base));
  else delete[] pool.base;
}

int main() {
  const char header[64] = "ethernet";
  Pool tx = open_pool(Kind::Heap, 8 * sizeof header);
  for (int p = 0; p < 8; ++p)
    NV(cudaMemcpy(tx.base + p * sizeof header, header, sizeof header, cudaMemcpyHostToDevice));  // expect: copy-direction
  close_pool(tx);
  return 0;
}
