// nvcc defines __NVCC__, so this code is compiled.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
#ifdef __NVCC__
    float *values;
    CHECK(cudaMalloc(&values, 256));
    values[0] = 1; // expect: host-deref-device-ptr
    CHECK(cudaFree(values));
#endif
    return 0;
}
