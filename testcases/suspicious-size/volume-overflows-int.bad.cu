// Bug: a volume's voxel count overflows int before it is widened.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define checkGpu(ans) report_at((ans), __LINE__)

struct Extent { int x, y, z; };

static unsigned char *make_volume(Extent e) {
  unsigned char *voxels = nullptr;
  checkGpu(cudaMalloc(&voxels, e.x * e.y * e.z * sizeof(unsigned char)));  // expect: suspicious-size
  return voxels;
}

int main() {
  const Extent scan{2048, 2048, 600};
  unsigned char *voxels = make_volume(scan);
  printf("%d slices at %p\n", scan.z, static_cast<void *>(voxels));
  checkGpu(cudaFree(voxels));
  return 0;
}
