// No function of the class ever clears its total.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void add(float *total, const float *x) { atomicAdd(total, x[threadIdx.x]); }

class Meter {
    float *total;
public:
    Meter() { OK(cudaMalloc(&total, sizeof(float))); }
    ~Meter() { OK(cudaFree(total)); }
    Meter(const Meter &) = delete;
    void record(const float *x) { add<<<1, 32>>>(total, x); LAUNCHED(); } // expect: uninitialized-device-read
    float read() const { float sum; OK(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost)); return sum; }
};
