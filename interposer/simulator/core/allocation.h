/* The calls that allocate, free, pin and ask about memory, at once or in a stream's order. */
#ifndef INTERPOSER_SIMULATOR_CORE_ALLOCATION_H
#define INTERPOSER_SIMULATOR_CORE_ALLOCATION_H

#include "interposer/simulator/core/memory.h"
#include "interposer/simulator/core/operation.h"

cudaError_t allocate(void **address, size_t size, MemoryKind kind, unsigned flags);
cudaError_t allocate_pitched(void **address, size_t *pitch, size_t width, size_t height);
cudaError_t free_device(void *address);
cudaError_t free_pinned(void *address);
cudaError_t register_host(void *start, size_t size, unsigned flags);
cudaError_t unregister_host(void *start);

cudaError_t pinned_device_pointer(void **device_pointer, void *host_pointer, unsigned flags);
cudaError_t pinned_flags(unsigned *flags, void *host_pointer);
cudaError_t memory_info(size_t *available, size_t *total);

/* A location is a device, or cudaCpuDeviceId. */
cudaError_t managed_prefetch(const void *start, size_t size, int location, cudaStream_t stream);
cudaError_t managed_advise(const void *start, size_t size, int advice, int location);
cudaError_t managed_attribute(void *value, size_t value_bytes, int attribute, const void *start, size_t size);
cudaError_t managed_attach(cudaStream_t stream, void *start, size_t size, unsigned flags);

static inline int location_number(struct cudaMemLocation location) {
    enum { LOCALITY_DOMAIN = 6 }; /* whose device is the first byte of its id */
    return location.type == cudaMemLocationTypeDevice    ? location.id
           : (int)location.type == LOCALITY_DOMAIN       ? location.id & 0xff
           : location.type == cudaMemLocationTypeInvalid ? cudaInvalidDeviceId
                                                         : cudaCpuDeviceId;
}

/* `pool` is NULL for the current pool of the stream's device. */
cudaError_t pool_allocate(void **address, size_t size, cudaMemPool_t pool, cudaStream_t stream);
cudaError_t pool_allocate_for_graph(Operation *operation, size_t size, int device);
cudaError_t pool_free(void *address, cudaStream_t stream);
cudaError_t pool_of_device(cudaMemPool_t *pool, int device, bool current);
cudaError_t pool_make_current(int device, cudaMemPool_t pool);
cudaError_t pool_create(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
cudaError_t pool_destroy(cudaMemPool_t pool);
cudaError_t pool_check(cudaMemPool_t pool);
cudaError_t pool_attribute(cudaMemPool_t pool, int attribute, void *value, bool set);
cudaError_t pool_set_access(cudaMemPool_t pool, const struct cudaMemAccessDesc *access, size_t count);
cudaError_t pool_get_access(enum cudaMemAccessFlags *flags, cudaMemPool_t pool, const struct cudaMemLocation *location);
bool pool_is_open_to(const Block *block, int device);
/* Marks a block as freed, and takes it off its pool's books. */
void pool_give_back(Block *block);

#endif
