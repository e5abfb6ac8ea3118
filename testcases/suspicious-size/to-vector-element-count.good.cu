// Fixed: a tensor is downloaded with its element count as the byte count. After https://github.com/NVIDIA/DALI/issues/3265
// lint-only
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define CUDA_CALL(expr) require_zero((expr), #expr)

template <typename T> class Tensor {
  T *data_;
  size_t size_;

 public:
  explicit Tensor(size_t n) : size_(n) {
    CUDA_CALL(cudaMalloc(&data_, nbytes()));
    CUDA_CALL(cudaMemset(data_, 0, nbytes()));
  }
  ~Tensor() { CUDA_CALL(cudaFree(data_)); }
  size_t size() const { return size_; }
  size_t nbytes() const { return size_ * sizeof(T); }
  const T *data() const { return data_; }
};

template <typename T> std::vector<T> fetch(const Tensor<T> &t) {
  std::vector<T> out(t.size(), T(1));
  CUDA_CALL(cudaMemcpy(out.data(), t.data(), t.nbytes(), cudaMemcpyDeviceToHost));
  return out;
}

int main(int argc, char **argv) {
  Tensor<float> logits(argc > 1 ? atoi(argv[1]) : 90);
  return fetch(logits).back() == 0.0f ? 0 : 1;
}
