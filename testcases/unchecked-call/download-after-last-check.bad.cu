// Bug: the final download comes after the last check and its status is dropped
// lint-only
#include <stdio.h>
#include <stdlib.h>

#define LAST(what) if (cudaGetLastError() != cudaSuccess) { fprintf(stderr, "%s failed\n", what); exit(1); }

__global__ void collatz(unsigned *steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    for (unsigned long long v = i + 1; v != 1; v = v & 1 ? 3 * v + 1 : v / 2) steps[i]++;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 27;
    if (n < 1) return 1;
    unsigned *steps, answer = 0;
    cudaMalloc(&steps, n * sizeof *steps);
    LAST("allocation");
    cudaMemset(steps, 0, n * sizeof *steps);
    collatz<<<(n - 1) / 128 + 1, 128>>>(steps, n);
    LAST("launch");
    cudaMemcpy(&answer, steps + n - 1, sizeof answer, cudaMemcpyDeviceToHost);  // expect: unchecked-call
    printf("%u steps\n", answer);
    return cudaFree(steps) != cudaSuccess;
}
