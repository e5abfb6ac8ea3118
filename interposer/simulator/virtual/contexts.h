/* A virtual device is a context of its own on the real GPU; device 0 is the primary one. The driver then keeps apart
 * what separate devices keep apart: default streams, __device__ variables, limits and resets. */
#ifndef INTERPOSER_SIMULATOR_VIRTUAL_CONTEXTS_H
#define INTERPOSER_SIMULATOR_VIRTUAL_CONTEXTS_H

#include "interposer/simulator/virtual/real.h"

/* Creates it on first use. */
cudaError_t device_context(CUcontext *context, int device);
int current_device(void);
cudaError_t stream_device(int *device, cudaStream_t stream);
/* Gives the thread device 0's context if it has none, as most runtime calls do. */
cudaError_t bind_runtime(void);

#endif
