// lint-only
// Runs a device program and returns the union of its threads' exit codes.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void run_program(int failing_thread, int *status) {
    atomicOr(status, static_cast<int>(threadIdx.x) == failing_thread ? 1 : 0);
}

static void *device_alloc(size_t bytes) {
    void *p;
    CHECK(cudaMalloc(&p, bytes));
    return p;
}

int main(int argc, char **argv) {
    int failing_thread = argc > 1 ? atoi(argv[1]) : -1;
    int *status = static_cast<int *>(device_alloc(sizeof(int)));
    CHECK(cudaMemset(status, 0, sizeof(int)));
    run_program<<<1, 64>>>(failing_thread, status);
    CHECK(cudaGetLastError());
    int code = 1;
    CHECK(cudaMemcpy(&code, status, sizeof code, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(status));
    return code;
}
