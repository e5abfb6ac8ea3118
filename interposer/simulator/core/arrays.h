/* CUDA arrays, which are packed rows of device memory here, and the texture and surface objects that view memory. */
#ifndef INTERPOSER_SIMULATOR_CORE_ARRAYS_H
#define INTERPOSER_SIMULATOR_CORE_ARRAYS_H

#include "interposer/ptx/ptx.h"
#include "interposer/simulator/core/operation.h"

cudaError_t array_create(cudaArray_t *handle, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                         unsigned flags);
cudaError_t array_destroy(cudaArray_t handle);
cudaError_t array_describe(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                           cudaArray_const_t handle);
/* 1 for no array. */
size_t array_element_bytes(cudaArray_const_t handle);
/* `at.x` and `extent.width` count bytes. */
cudaError_t array_region(Region *region, cudaArray_const_t handle, struct cudaPos at, struct cudaExtent extent);
/* The same for the older calls, whose bytes run on from row to row. */
cudaError_t array_address(void **address, cudaArray_const_t handle, size_t x, size_t y);

cudaError_t texture_create(unsigned long long *handle, const struct cudaResourceDesc *resource,
                           const struct cudaTextureDesc *sampling);
/* False if the object or its memory is gone. */
bool texture_describe(PtxTexture *texture, unsigned long long handle);
cudaError_t texture_destroy(void *handle);
cudaError_t texture_resource(struct cudaResourceDesc *resource, unsigned long long handle);

#endif
