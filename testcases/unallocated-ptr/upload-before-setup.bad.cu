// Bug: a two-phase object is loaded before its buffers are set up.
// lint-only
#include <vector>
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

inline void throw_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class Embedding {
 public:
  explicit Embedding(size_t floats) : bytes_(floats * sizeof(float)) {}
  void setup() { throw_on(cudaMalloc(&table_, bytes_)); }
  void load(const std::vector<float> &weights) {
    throw_on(cudaMemcpy(table_, weights.data(), bytes_, cudaMemcpyHostToDevice));  // expect: unallocated-ptr
  }
  void close() {
    throw_on(cudaFree(table_));
    table_ = nullptr;
  }

 private:
  size_t bytes_;
  float *table_{};
};

int main() {
  std::vector<float> weights(100 * 16, 0.5f);
  Embedding words(weights.size());
  words.load(weights);
  words.setup();
  words.close();
  return 0;
}
