// Limits that only some inputs reach, and shared memory of both kinds.
// notes-count
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void rows(float *x, int n) { if (threadIdx.x < n) x[blockIdx.y] = 0; }
__global__ void tiles(float *x) {
    __shared__ float fixed[8192];
    extern __shared__ float rest[];
    *x = fixed[threadIdx.x] = rest[threadIdx.x] = 1;
}

void many_rows(float *x, int count) { rows<<<dim3(1, count), 32>>>(x, 1); LAUNCHED(); } // expect: invalid-launch-config
void no_elements(float *x, int n) { rows<<<(n + 31) / 32, 32>>>(x, n); LAUNCHED(); } // expect: invalid-launch-config
void both_kinds(float *x) { tiles<<<1, 32, 32768>>>(x); LAUNCHED(); } // expect: invalid-launch-config
