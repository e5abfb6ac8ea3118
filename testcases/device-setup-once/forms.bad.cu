// Ways to run something once for the whole process.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void kernel() {}
__constant__ float weights[4];

void by_early_return(const float *host) {
    static bool done;
    if (done) return;
    OK(cudaMemcpyToSymbol(weights, host, sizeof weights)); // expect: device-setup-once
    done = true;
}

void by_initialiser() {
    static cudaError_t status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536); // expect: device-setup-once
    OK(status);
}

void by_call_once() {
    static std::once_flag flag;
    std::call_once(flag, [] { OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)); }); // expect: device-setup-once
}

void by_high_water_mark(int bytes) {
    static int most;
    if (bytes > most) {
        OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)); // expect: device-setup-once
        most = bytes;
    }
}
