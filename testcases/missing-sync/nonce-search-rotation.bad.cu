// Bug: a miner reads a mapped result buffer while its search may still run (after https://github.com/Genoil/cpp-ethereum/pull/2)
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define MINE(call)                                                                    \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

__global__ void search(volatile unsigned *found, unsigned first) {
    unsigned nonce = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (nonce % 1021 == 1020) found[0] = nonce;
}

int main(int argc, char **argv) {
    const int batches = argc > 1 ? atoi(argv[1]) : 8;
    unsigned *found[2];
    cudaStream_t lane[2];
    for (int k = 0; k < 2; k++) {
        MINE(cudaMallocHost(&found[k], sizeof(unsigned)));
        MINE(cudaStreamCreate(&lane[k]));
        found[k][0] = 0;
    }
    for (int b = 0; b < batches; b++) {
        const int k = b % 2;
        if (b >= 2) {
            printf("best so far %u\n", found[k][0]);  // expect: missing-sync
        }
        search<<<2, 256, 0, lane[k]>>>(found[k], b * 512);
        MINE(cudaGetLastError());
    }
    for (int k = 0; k < 2; k++) {
        MINE(cudaStreamSynchronize(lane[k]));
        MINE(cudaStreamDestroy(lane[k]));
        MINE(cudaFreeHost(found[k]));
    }
}
