/* Launches. A kernel is checked against the card's limits and its own, and takes its place in a stream.
 */
#ifndef INTERPOSER_SIMULATOR_CORE_KERNELS_H
#define INTERPOSER_SIMULATOR_CORE_KERNELS_H

#include "interposer/simulator/core/operation.h"

typedef struct {
    const void *function; /* a host function or a handle */
    dim3 grid, block;
    size_t shared_bytes;
    void **arguments, **extra;
    bool cooperative;
    int shared_mode;   /* an ApiSharedMode */
    bool has_clusters; /* of several blocks */
} Launch;

cudaError_t kernel_operation(Operation *operation, Launch launch);
cudaError_t kernel_launch(Launch launch, cudaStream_t stream);
/* One allocation that holds an array of pointers and the arguments that they point to. */
void **kernel_copy_arguments(const struct cudaKernelNodeParams *parameters);

cudaError_t kernel_handle(void **handle, const void *function);
cudaError_t kernel_name(const char **name, const void *function);
cudaError_t kernel_parameter(const void *function, size_t index, size_t *offset, size_t *size);
cudaError_t kernel_parameter_count(const void *function, size_t *count);
cudaError_t kernel_attributes(struct cudaFuncAttributes *attributes, const void *function);
cudaError_t kernel_set_attribute(const void *function, int attribute, int value, int device);
cudaError_t kernel_occupancy(int *blocks, const void *function, int threads, size_t shared_bytes);

#endif
