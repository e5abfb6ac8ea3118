// Every finding here has a fix. Größe: the accents shift the byte offsets.
#include "check.h"
#define BLOCK 256

__global__ void clear(float *p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[i] = 0;
}

template <class T> void reset(T *p) {
    «→CHECK(»cudaMemset(p, 0,
               sizeof(T))«→)»;
}

void launches(float *p, int n) {
    if (n < BLOCK) return;
    CHECK(cudaSetDevice(0));
    reset(p);
    reset((int *)p);
    clear<<<«n→(n + BLOCK - 1)» / BLOCK, BLOCK>>>(p, n); // all of it«→
    CHECK(cudaGetLastError());»
}

void launch_before_a_comment(float *p) {
    clear<<<1, 1>>>(p, 1);«→ CHECK(cudaGetLastError());» /* goes on
    here */
}

void launch_in_one_line(float *p, bool wanted) {
    if (wanted) { clear<<<1, 1>>>(p, 1);«→ CHECK(cudaGetLastError());» }
}

void memory() {
    float *device, *pinned, values[4] = {};
    «→CHECK(»cudaMalloc(&device, sizeof values)«→)»;
    CHECK(cudaMallocHost(&pinned, sizeof values));
    «→CHECK(»cudaMemcpy(device, values, sizeof values, «cudaMemcpyDeviceToHost)→cudaMemcpyHostToDevice))»;
    «cudaFree(pinned)→CHECK(cudaFreeHost(pinned))»;
    «free(device)→CHECK(cudaFree(device))»;
    float *plain = (float *)malloc(sizeof values);
    «cudaFree→free»(plain);
}

void memory_twice() {
    memory();
    memory();
}
