// A kernel widens its offset for one array and not for the other.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void copy_rows(float *to, const float *from, int columns) {
    int row = blockIdx.x;
    float value = from[(int64_t)row * columns + threadIdx.x];
    to[row * columns + threadIdx.x] = value; // expect: size-overflow
}
void copy(float *to, const float *from, int rows, int columns) { copy_rows<<<rows, 32>>>(to, from, columns); LAUNCHED(); }
