// Fixed: pooled threads run a session that selected its GPU only when built. After https://github.com/microsoft/onnxruntime/pull/3475
// gpus: 2
// lint-only
#include <thread>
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
#define ORT_CUDA(expr) require_zero((expr), #expr)

class Session {
  int device_;

 public:
  explicit Session(int device) : device_(device) { ORT_CUDA(cudaSetDevice(device_)); }
  void run(size_t tokens) const {
    ORT_CUDA(cudaSetDevice(device_));
    float *activations;
    ORT_CUDA(cudaMalloc(&activations, tokens * sizeof(float)));
    ORT_CUDA(cudaMemset(activations, 0, tokens * sizeof(float)));
    ORT_CUDA(cudaFree(activations));
  }
};

int main() {
  Session session(1);
  std::vector<std::thread> pool;
  for (int t = 1; t <= 3; ++t) pool.emplace_back([&session, t] { session.run(128 * t); });
  for (auto &worker : pool) worker.join();
  return 0;
}
