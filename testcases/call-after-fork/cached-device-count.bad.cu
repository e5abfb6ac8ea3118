// Bug: the parent counts devices and then forks workers that use CUDA (after https://github.com/pytorch/pytorch/issues/55643)
// lint-only
#include <sys/wait.h>
#include <unistd.h>
#include <stdio.h>
#include <stdlib.h>
#define JOB(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

static int gpu_count(void) {
    static int count = -1;
    if (count < 0) JOB(cudaGetDeviceCount(&count));
    return count;
}

static int worker(int rank) {
    void *cache;
    JOB(cudaSetDevice(rank % gpu_count()));  // expect: call-after-fork
    JOB(cudaMalloc(&cache, 1 << 20));
    JOB(cudaFree(cache));
    return 0;
}

int main(void) {
    int status, failures = 0;
    if (gpu_count() == 0) return 1;
    for (int rank = 0; rank < 2; rank++) {
        switch (fork()) {
        case -1: return 1;
        case 0: _exit(worker(rank));
        default: break;
        }
    }
    while (wait(&status) > 0) failures += status != 0;
    return failures;
}
