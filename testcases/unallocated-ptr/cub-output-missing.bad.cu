// Bug: the output of a CUB reduction is never allocated
// lint-only
#include <cub/device/device_reduce.cuh>
#include <cstdio>
#include <cstdlib>

inline void ok(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 5000;
    int *samples = nullptr, *peak = nullptr;
    ok(cudaMalloc(&samples, n * sizeof(int)));
    ok(cudaMemset(samples, 0, n * sizeof(int)));

    void *scratch = nullptr;
    size_t scratch_bytes = 0;
    ok(cub::DeviceReduce::Max(scratch, scratch_bytes, samples, peak, n));
    ok(cudaMalloc(&scratch, scratch_bytes));
    ok(cub::DeviceReduce::Max(scratch, scratch_bytes, samples, peak, n));  // expect: unallocated-ptr

    int result = -1;
    ok(cudaMemcpy(&result, peak, sizeof result, cudaMemcpyDeviceToHost));  // allow: unallocated-ptr
    ok(cudaFree(scratch));
    ok(cudaFree(peak));
    ok(cudaFree(samples));
    return result;
}
