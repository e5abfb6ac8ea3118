#include "net.h"
#include <stdio.h>
#include <stdlib.h>
#define GPU(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

void layer_init(layer *l, size_t count) {
    l->count = count;
    l->weights = (float *)calloc(count, sizeof(float));
    GPU(cudaMalloc((void **)&l->weights_gpu, count * sizeof(float)));
    GPU(cudaMemset(l->weights_gpu, 0, count * sizeof(float)));
}
void layer_pull(layer *l) { GPU(cudaMemcpy(l->weights, l->weights_gpu, l->count * sizeof(float), cudaMemcpyDeviceToHost)); }
void layer_drop(layer *l) {
    GPU(cudaFree(l->weights_gpu));
    free(l->weights);
}
