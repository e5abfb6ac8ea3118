// Bug: a dry run tolerates out-of-memory and never clears it (after https://github.com/matter-labs/era-bellman-cuda/pull/16)
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define MSM(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

__global__ void seed(unsigned char *buckets) { buckets[threadIdx.x] = 1; }

static unsigned char *largest_arena(size_t *bytes) {
    for (*bytes = (size_t)1 << 42; *bytes >= 1024; *bytes >>= 4) {
        void *arena;
        cudaError_t rc = cudaMalloc(&arena, *bytes);
        if (rc == cudaSuccess) return (unsigned char *)arena;
        if (rc != cudaErrorMemoryAllocation) MSM(rc);
    }
    exit(1);
}

int main(void) {
    size_t bytes;
    unsigned char *buckets = largest_arena(&bytes);
    seed<<<1, 256>>>(buckets);
    MSM(cudaGetLastError());  // expect: stale-error
    MSM(cudaDeviceSynchronize());
    printf("%zu bytes\n", bytes);
    MSM(cudaFree(buckets));
    return 0;
}
