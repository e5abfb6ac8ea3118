// Stream-ordered memory outlives a device reset, and has to be freed by the program.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
    float *scratch;
    CHECK(cudaMallocAsync(&scratch, 4096, 0));
    CHECK(cudaStreamSynchronize(0));
    CHECK(cudaDeviceReset());
    CHECK(cudaFree(scratch));
    return 0;
}
