// Fixed: a stack object's destructor is called by hand and runs again at scope exit. After https://github.com/vernamlab/cuHE/pull/11
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CSC(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

class Ciphertext {
 public:
  explicit Ciphertext(int limbs) : limbs_(limbs) { CSC(cudaMalloc(&words_, limbs * sizeof(unsigned))); }
  Ciphertext(const Ciphertext &) = delete;
  ~Ciphertext() {
    if (words_) CSC(cudaFree(words_));
  }
  void zero() { CSC(cudaMemset(words_, 0, limbs_ * sizeof(unsigned))); }

 private:
  int limbs_;
  unsigned *words_;
};

static void one_round(int limbs) {
  Ciphertext carry(limbs);
  carry.zero();
}

int main() {
  for (int level = 1; level <= 3; ++level) one_round(level * 1024);
  return 0;
}
