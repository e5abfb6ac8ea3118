/* A context owns memory, streams and events on one device. The runtime works in whichever is current, and makes the
 * device's primary context current when none is. */
#ifndef INTERPOSER_SIMULATOR_CORE_CONTEXTS_H
#define INTERPOSER_SIMULATOR_CORE_CONTEXTS_H

#include "interposer/simulator/core/process.h"

enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1 };

struct Context {
    Object object;
    int device;
    bool active; /* a primary context keeps its handle between a reset and the next use */
    int retained;
    unsigned flags;
    int cache_config;
    size_t limits[LIMIT_COUNT];
    size_t heap_used;
    cudaError_t fault;   /* of a kernel, which ends all work here until a reset */
    bool is_fault_known; /* to the program: a wait has met it */
    void *legacy_stream; /* a handle, made on first use */
};

Context *context_current(void);
Context *context_primary(int device);
int context_current_device(void);

/* Make sure of a usable current context: by the runtime's rules, and by the driver's. */
cudaError_t context_bind(void);
cudaError_t context_require(void);

cudaError_t context_select_device(int device);
cudaError_t context_set_flags(Context *context, unsigned flags);
cudaError_t context_reset(Context *context);
cudaError_t context_synchronize(Context *context);
cudaError_t context_set_limit(int limit, size_t value);
cudaError_t context_get_limit(size_t *value, int limit);
cudaError_t context_set_cache_config(int config);
cudaError_t context_device_attribute(int *value, int attribute, int device);

cudaError_t context_retain_primary(void **handle, int device);
cudaError_t context_release_primary(int device);
cudaError_t context_create(void **handle, unsigned flags, int device);
cudaError_t context_destroy(void *handle);
cudaError_t context_set_current(void *handle);
cudaError_t context_push(void *handle);
cudaError_t context_pop(void **handle);

#endif
