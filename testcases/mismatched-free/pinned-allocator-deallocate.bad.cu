// Bug: a pinned allocation policy gives its memory back with cudaFree.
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
#define CUDA_DO(expr) require_zero((expr), #expr)

struct PinnedSpace {
  static void *acquire(size_t bytes) {
    void *p = nullptr;
    CUDA_DO(cudaHostAlloc(&p, bytes, cudaHostAllocPortable));
    return p;
  }
  static void release(void *p) { CUDA_DO(cudaFree(p)); }  // expect: mismatched-free
};

struct DeviceSpace {
  static void *acquire(size_t bytes) {
    void *p = nullptr;
    CUDA_DO(cudaMalloc(&p, bytes));
    return p;
  }
  static void release(void *p) { CUDA_DO(cudaFree(p)); }
};

template <class T, class Space> struct Array {
  T *const data;
  explicit Array(size_t n) : data(static_cast<T *>(Space::acquire(n * sizeof(T)))) {}
  Array(const Array &) = delete;
  ~Array() { Space::release(data); }
};

int main() {
  Array<short, PinnedSpace> audio(480);
  Array<short, DeviceSpace> mirror(480);
  for (int i = 0; i < 480; ++i) audio.data[i] = static_cast<short>(i);
  CUDA_DO(cudaMemcpy(mirror.data, audio.data, 480 * sizeof(short), cudaMemcpyHostToDevice));
  return 0;
}
