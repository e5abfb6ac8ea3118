// A set remembers which kernels have their attribute.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

#include <atomic>
#include <set>
__global__ void sum(int *out) { extern __shared__ int tile[]; *out = tile[0] = 1; }
static std::set<void *> prepared;
static std::atomic<bool> is_ready;

void by_set(int device) {
    if (prepared.insert((void *)sum).second)
        OK(cudaFuncSetAttribute(sum, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)); // expect: device-setup-once
}

void by_atomic(int device) {
    if (!is_ready.exchange(true))
        OK(cudaFuncSetAttribute(sum, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)); // expect: device-setup-once
}

void keyed_by_device(int device) {
    static std::set<int> devices;
    if (devices.insert(device).second) OK(cudaFuncSetAttribute(sum, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
}
