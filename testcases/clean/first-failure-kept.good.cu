// Statuses go into an object that keeps the first failure, and a scope guard checks the launch.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

class Outcome {
 public:
  Outcome &operator<<(cudaError_t status) {
    if (first_ == cudaSuccess) first_ = status;
    return *this;
  }
  explicit operator bool() const { return first_ == cudaSuccess; }
  const char *text() const { return cudaGetErrorString(first_); }

 private:
  cudaError_t first_ = cudaSuccess;
};

struct LaunchScope {
  Outcome &outcome;
  ~LaunchScope() { outcome << cudaGetLastError(); }
};

__global__ void answer(int *out) { *out = 42; }

int main() {
  Outcome outcome;
  int *out = nullptr, value = 0;
  if (outcome << cudaMalloc(&out, sizeof(int))) {
    {
      LaunchScope scope{outcome};
      answer<<<1, 1>>>(out);
    }
    outcome << cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    outcome << cudaFree(out);
  }
  if (!outcome) {
    fprintf(stderr, "%s\n", outcome.text());
    return 1;
  }
  return value == 42 ? 0 : 1;
}
