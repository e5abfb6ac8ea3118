// A call that failed did not do its work.
// lint-only
#include <cstdio>
#include <cstdlib>

#define REPORT(call) if ((call) != cudaSuccess) { printf("%d %s\n", call, cudaGetErrorString(call)); exit(1); }

void macro_repeats_a_failed_call() {
    float *buffer;
    cudaEvent_t done;
    REPORT(cudaMalloc(&buffer, 64));
    REPORT(cudaEventCreate(&done));
    REPORT(cudaEventDestroy(done));
    REPORT(cudaFree(buffer));
}

void shrink_until_it_fits(size_t bytes) {
    float *buffer;
    cudaMalloc(&buffer, bytes);
    while (cudaGetLastError() != cudaSuccess) {
        bytes /= 2;
        if (bytes < 1024)
            return;
        cudaMalloc(&buffer, bytes);
    }
    REPORT(cudaFree(buffer));
}
