// Bug: a graph loader reads row offsets that live in a Thrust device vector. After https://github.com/gunrock/gunrock/issues/806
// lint-only
#include <thrust/device_vector.h>
#include <algorithm>
#include <vector>
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void ensure(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct CsrView {
  int nodes;
  const int *row_offsets;
  int degree(int v) const { return row_offsets[v + 1] - row_offsets[v]; }  // expect: host-deref-device-ptr
};

static int widest_row(const CsrView &graph) {
  int widest = 0;
  for (int v = 0; v < graph.nodes; ++v) widest = std::max(widest, graph.degree(v));
  return widest;
}

int main() {
  std::vector<int> offsets{0, 2, 5, 6, 8};
  thrust::device_vector<int> resident(offsets.begin(), offsets.end());
  CsrView graph{4, thrust::raw_pointer_cast(resident.data())};
  std::printf("widest row: %d of %zu offsets\n", widest_row(graph), resident.size());
  ensure(cudaDeviceSynchronize());
  return 0;
}
