// Set-up that reaches every device.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void kernel() {}
__constant__ float weights[4];

void when_the_device_changes() {
    static int last = -1;
    int device;
    OK(cudaGetDevice(&device));
    if (device != last) { OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)); last = device; }
}

void for_all_devices(int count) {
    static bool done;
    if (done) return;
    for (int device = 0; device < count; device++) { OK(cudaSetDevice(device)); OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)); }
    done = true;
}

bool wants_much;
void by_an_option() {
    if (wants_much) OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
}
