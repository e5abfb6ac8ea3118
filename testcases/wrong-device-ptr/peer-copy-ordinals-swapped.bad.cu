// Bug: a gradient exchange names the two devices the wrong way round.
// gpus: 2
// lint-only
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Shard { int device; float *gradient; };
constexpr size_t kBytes = 1024 * sizeof(float);

static Shard make_shard(int device) {
  Shard s{device, nullptr};
  require(cudaSetDevice(device));
  require(cudaMalloc(&s.gradient, kBytes));
  require(cudaMemset(s.gradient, 0, kBytes));
  return s;
}

static void send(const Shard &from, const Shard &to) {
  require(cudaMemcpyPeer(to.gradient, from.device, from.gradient, to.device, kBytes));  // expect: wrong-device-ptr
}

int main() {
  Shard root = make_shard(0), leaf = make_shard(1);
  send(leaf, root);
  require(cudaDeviceSynchronize());
  require(cudaFree(root.gradient));
  require(cudaFree(leaf.gradient));
  return 0;
}
