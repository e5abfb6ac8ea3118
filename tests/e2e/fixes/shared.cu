// Code that is right for one of its callers stays as it is.
#include "check.h"

static void release(float *p) {
    check(cudaFree(p));
}

static void release_all(float *p) {
    release(p);
}

void with_two_kinds() {
    float *device, *pinned;
    cudaMalloc(&device, 4);
    check(cudaMallocHost(&pinned, 4));
    release_all(device);
    release_all(pinned);
}
