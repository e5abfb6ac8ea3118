// lint-only
// gpus: 2
// A binding that unwraps a tensor, and a launcher that sees only the pointer.
// allow-anywhere: stream-race
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

namespace fw {
struct Tensor { void *storage; int index; template <class T> T *data() const { return static_cast<T *>(storage); } int device() const { return index; } };
struct DeviceGuard {
    int before;
    explicit DeviceGuard(int d) { CHECK(cudaGetDevice(&before)); CHECK(cudaSetDevice(d)); }
    ~DeviceGuard() { CHECK(cudaSetDevice(before)); }
};
}

__global__ void stamp(int *slot) { *slot = 11; }

void launch_stamp(int *slot) {
    stamp<<<1, 1>>>(slot);  // expect-lint: missing-device-guard; expect-guard: wrong-device-ptr
    CHECK(cudaGetLastError());
}

fw::Tensor stamp_op(fw::Tensor t) {
    launch_stamp(t.data<int>());
    return t;
}

#ifndef NO_MAIN
int main() {
    fw::Tensor t{nullptr, 1};
    CHECK(cudaSetDevice(0));
    { fw::DeviceGuard g(1); CHECK(cudaMalloc(&t.storage, sizeof(int))); }
    stamp_op(t);
    fw::DeviceGuard g(1);
    int got = 0;
    CHECK(cudaMemcpy(&got, t.storage, sizeof got, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(t.storage));
    return got == 11 ? 0 : 1;
}
#endif
