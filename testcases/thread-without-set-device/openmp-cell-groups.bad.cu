// Bug: only the main thread of an OpenMP team selects the GPU (after https://github.com/arbor-sim/arbor/issues/655)
// gpus: 2
// link: -Xcompiler -fopenmp
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define SIM(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

__global__ void rest(double *voltage) { voltage[threadIdx.x] = -65.0; }

static void advance(int cells) {
    double *voltage;
    SIM(cudaMalloc(&voltage, cells * sizeof(double)));  // expect: thread-without-set-device
    rest<<<1, cells>>>(voltage);
    SIM(cudaGetLastError());
    SIM(cudaDeviceSynchronize());
    SIM(cudaFree(voltage));
}

int main() {
    const char *choice = getenv("SIM_GPU");
    const int gpu = choice ? atoi(choice) : 1;
    SIM(cudaSetDevice(gpu));
#pragma omp parallel for num_threads(4)
    for (int group = 0; group < 8; ++group) {
        advance(32 + group);
    }
    return 0;
}
