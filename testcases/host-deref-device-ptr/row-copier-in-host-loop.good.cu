// Fixed: a copier policy written like kernel code assigns to device addresses on the host. After https://github.com/ComputationalRadiationPhysics/picongpu/pull/4029
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define VERIFY(expr) require_zero((expr), #expr)

template <typename T> struct DeviceCopier {
  static void copy(T *to, const T *from, size_t count) {
    VERIFY(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDeviceToDevice));
  }
};

template <typename T, typename Copier = DeviceCopier<T>> class Grid {
 public:
  explicit Grid(size_t cells) : cells_(cells) { VERIFY(cudaMalloc(&data_, cells * sizeof(T))); }
  Grid(const Grid &other) : Grid(other.cells_) { Copier::copy(data_, other.data_, cells_); }
  Grid &operator=(const Grid &) = delete;
  ~Grid() { VERIFY(cudaFree(data_)); }
  void clear() { VERIFY(cudaMemset(data_, 0, cells_ * sizeof(T))); }

 private:
  size_t cells_;
  T *data_ = nullptr;
};

int main(int argc, char **argv) {
  Grid<double> energy(argc > 1 ? strtoul(argv[1], nullptr, 10) : 512);
  energy.clear();
  Grid<double> previous(energy);
  previous.clear();
  return 0;
}
