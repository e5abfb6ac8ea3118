// Each total can be cleared by another method, or by the class's users.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void add(float *total, const float *x) { atomicAdd(total, x[threadIdx.x]); }
__global__ void zero(float *total) { *total = 0; }
void fill_elsewhere(float *);
#define METER(Name, member) \
    class Name { \
        float *total; \
    public: \
        Name() { OK(cudaMalloc(&total, sizeof(float))); } \
        ~Name() { OK(cudaFree(total)); } \
        Name(const Name &) = delete; \
        void record(const float *x) { add<<<1, 32>>>(total, x); LAUNCHED(); } \
        member \
    }

METER(ByMemset, void reset() { OK(cudaMemset(total, 0, sizeof(float))); });
METER(ByKernel, void reset() { (zero<<<1, 1>>>(total)); LAUNCHED(); });
METER(ByUnseenCode, void reset() { fill_elsewhere(total); });
METER(ByItsUser, float *data() { return total; });
METER(ByOutput, void get(float **out) { *out = total; });
