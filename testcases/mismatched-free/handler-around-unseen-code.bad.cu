// Only the handler, which code in another library reaches, releases the pinned buffer wrongly.
// lint-only
#include <cuda_runtime.h>

void fill_from_file(const char *path);

bool load(const char *path) {
    float *staging;
    if (cudaMallocHost(&staging, 1024) != cudaSuccess)
        return false;
    try {
        fill_from_file(path);
    } catch (...) {
        (void)cudaFree(staging); // expect-lint: mismatched-free
        return false;
    }
    return cudaFreeHost(staging) == cudaSuccess;
}
