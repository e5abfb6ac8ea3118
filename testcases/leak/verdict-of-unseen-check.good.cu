// The check's source is not here, but nothing was allocated if it says no.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

bool succeeded(cudaError_t status, const char *what);

float *make() {
    float *values;
    if (!succeeded(cudaMalloc(&values, 64), "make")) return nullptr;
    return values;
}
