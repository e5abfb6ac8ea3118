// The switch has a case for more threads than its caller ever asks for.
// lint-only
#include <cstdlib>
unsigned threads_up_to_256(int count);
__global__ void stage(float *out) { extern __shared__ float tile[]; *out = tile[threadIdx.x] = 1; }

void run(float *out, int count) {
    unsigned threads = threads_up_to_256(count);
    switch (threads) {
    case 512: stage<<<1, threads, 256 * sizeof(float)>>>(out); break;
    case 256: stage<<<1, threads, 256 * sizeof(float)>>>(out); break;
    }
    if (cudaGetLastError() != cudaSuccess) abort();
}
