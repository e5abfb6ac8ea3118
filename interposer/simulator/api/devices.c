/* Entry points for devices, contexts and peers. */
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/machine/properties.h"
#include "interposer/simulator/machine/runtime_version.h"

#include <stdio.h>

enum { CUDA_12_VERSION = 12090, CUDA_13_VERSION = 13000, CONTEXT_API_VERSION = 3020 };

static cudaError_t get_properties(void *properties, int runtime_major, int device) {
    TRY(process_initialize_unless_forked());
    TRY(valid_if(properties));
    TRY(machine_check_device(device));
    card_properties(properties, runtime_major, device);
    return cudaSuccess;
}

static cudaError_t get_name(char *name, int capacity, int device) {
    TRY(valid_if(name && capacity > 0));
    TRY(machine_check_device(device));
    snprintf(name, (size_t)capacity, "%s", CARD_NAME);
    return cudaSuccess;
}

static cudaError_t get_uuid(char *uuid, int device) {
    TRY(valid_if(uuid));
    TRY(machine_check_device(device));
    card_uuid(uuid, device);
    return cudaSuccess;
}

static cudaError_t choose_among(const int *devices, int count) {
    TRY(machine_check_choices(devices, count));
    this_thread.device = count ? devices[0] : 0;
    return cudaSuccess;
}

static Context *runtime_context(void) {
    return context_current() ? context_current() : context_primary(this_thread.device);
}

static cudaError_t primary_state(int device, unsigned *flags, int *active) {
    TRY(machine_check_device(device));
    TRY(ANSWER(flags, context_primary(device)->flags));
    return ANSWER(active, context_primary(device)->active);
}

/* A null handle means the current context. */
static Context *given_context(void *handle) {
    return handle ? object_find(handle, OBJECT_CONTEXT) : context_current();
}

static cudaError_t check_context(void *handle) {
    return given_context(handle) ? cudaSuccess : cudaErrorDeviceUninitialized;
}

static int first_bus(void) {
    return card_attribute(cudaDevAttrPciBusId, 0);
}

// clang-format off
DRIVER(cuInit, NOTHING, (unsigned flags), THEN(valid_if(flags == 0), process_initialize()))
RUNTIME(cudaDriverGetVersion, NOTHING, (int *version), ((void)process_initialize(), ANSWER(version, CUDA_13_VERSION)))
DRIVER(cuDriverGetVersion, NOTHING, (int *version), ANSWER(version, CUDA_13_VERSION))
RUNTIME(cudaRuntimeGetVersion, NOTHING, (int *version), ANSWER(version, is_cuda_12() ? CUDA_12_VERSION : CUDA_13_VERSION))
BOTH(cudaProfilerStart, cuProfilerStart, CONTEXT, (void), cudaSuccess)
BOTH(cudaProfilerStop, cuProfilerStop, CONTEXT, (void), cudaSuccess)

RUNTIME(cudaGetDeviceCount, NOTHING, (int *count), THEN(process_initialize_unless_forked(), ANSWER(count, machine_device_count())))
DRIVER(cuDeviceGetCount, DRIVER, (int *count), ANSWER(count, machine_device_count()))
BOTH(cudaDeviceGetAttribute, cuDeviceGetAttribute, DRIVER, (int *value, int attribute, int device), context_device_attribute(value, attribute, device))
BOTH(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, DRIVER, (char *text, int capacity, int device), machine_write_bus_id(text, capacity, first_bus(), device))
BOTH(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, DRIVER, (int *device, const char *text), machine_find_bus_id(device, text, first_bus()))
RUNTIME(cudaGetDeviceProperties, NOTHING, (void *properties, int device), get_properties(properties, machine_runtime_major(), device))
RUNTIME(cudaGetDeviceProperties_v2, NOTHING, (void *properties, int device), get_properties(properties, 12, device))
RUNTIME(cudaChooseDevice, DRIVER, (int *device, const void *wishes), THEN(valid_if(wishes), ANSWER(device, 0)))
DRIVER(cuDeviceGet, DRIVER, (int *device, int ordinal), THEN(machine_check_device(ordinal), ANSWER(device, ordinal)))
DRIVER(cuDeviceGetName, DRIVER, (char *name, int capacity, int device), get_name(name, capacity, device))
DRIVER(cuDeviceGetUuid, DRIVER, (char *uuid, int device), get_uuid(uuid, device))
DRIVER(cuDeviceGetUuid_v2, DRIVER, (char *uuid, int device), get_uuid(uuid, device))
DRIVER(cuDeviceTotalMem_v2, DRIVER, (size_t *bytes, int device), THEN(machine_check_device(device), ANSWER(bytes, CARD_MEMORY)))
DRIVER(cuDeviceComputeCapability, DRIVER, (int *major, int *minor, int device),
       THEN(context_device_attribute(major, cudaDevAttrComputeCapabilityMajor, device), context_device_attribute(minor, cudaDevAttrComputeCapabilityMinor, device)))

RUNTIME(cudaSetDevice, OWN_THREAD, (int device), context_select_device(device))
RUNTIME(cudaGetDevice, OWN_THREAD, (int *device), ANSWER(device, context_current_device()))
RUNTIME(cudaInitDevice, DRIVER, (int device, IGNORED unsigned device_flags, IGNORED unsigned flags), machine_check_device(device))
RUNTIME(cudaSetValidDevices, DRIVER, (const int *devices, int count), choose_among(devices, count))
RUNTIME(cudaSetDeviceFlags, DRIVER, (unsigned flags), context_set_flags(runtime_context(), flags))
RUNTIME(cudaGetDeviceFlags, DRIVER, (unsigned *flags), ANSWER(flags, runtime_context()->flags | cudaDeviceMapHost))
RUNTIME(cudaDeviceReset, DRIVER, (void), context_reset(context_primary(context_current_device())))
RUNTIME(cudaThreadExit, DRIVER, (void), context_reset(context_primary(context_current_device())))
RUNTIME(cudaThreadSynchronize, CONTEXT, (void), context_synchronize(context_current()))
BOTH(cudaDeviceSynchronize, cuCtxSynchronize, CONTEXT, (void), context_synchronize(context_current()))
BOTH(cudaDeviceSetLimit, cuCtxSetLimit, CONTEXT, (int limit, size_t value), THEN(capture_forbid_unsafe_call(), context_set_limit(limit, value)))
BOTH(cudaDeviceGetLimit, cuCtxGetLimit, CONTEXT, (size_t *value, int limit), context_get_limit(value, limit))
BOTH(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig, CONTEXT, (int config), context_set_cache_config(config))
BOTH(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig, CONTEXT, (int *config), ANSWER(config, context_current()->cache_config))
BOTH(cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig, CONTEXT, (unsigned config), valid_if(config <= cudaSharedMemBankSizeEightByte))
BOTH(cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig, CONTEXT, (int *config), ANSWER(config, cudaSharedMemBankSizeFourByte))
BOTH(cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache, CONTEXT, (void), cudaSuccess)

DRIVER(cuDevicePrimaryCtxRetain, DRIVER, (void **context, int device), context_retain_primary(context, device))
DRIVER(cuDevicePrimaryCtxRelease_v2, DRIVER, (int device), context_release_primary(device))
DRIVER(cuDevicePrimaryCtxReset_v2, DRIVER, (int device), THEN(machine_check_device(device), context_reset(context_primary(device))))
DRIVER(cuDevicePrimaryCtxSetFlags_v2, DRIVER, (int device, unsigned flags), THEN(machine_check_device(device), context_set_flags(context_primary(device), flags)))
DRIVER(cuDevicePrimaryCtxGetState, DRIVER, (int device, unsigned *flags, int *active), primary_state(device, flags, active))
DRIVER(cuCtxCreate_v2, DRIVER, (void **context, unsigned flags, int device), context_create(context, flags, device))
DRIVER(cuCtxCreate_v3, DRIVER, (void **context, IGNORED void *affinities, IGNORED int count, unsigned flags, int device), context_create(context, flags, device))
DRIVER(cuCtxCreate_v4, DRIVER, (void **context, IGNORED void *parameters, unsigned flags, int device), context_create(context, flags, device))
DRIVER(cuCtxDestroy_v2, DRIVER, (void *context), context_destroy(context))
DRIVER(cuCtxSetCurrent, DRIVER, (void *context), context_set_current(context))
DRIVER(cuCtxGetCurrent, DRIVER, (void **context), ANSWER(context, this_thread.context_depth ? this_thread.contexts[this_thread.context_depth - 1] : NULL))
DRIVER(cuCtxPushCurrent_v2, DRIVER, (void *context), context_push(context))
DRIVER(cuCtxPopCurrent_v2, DRIVER, (void **context), context_pop(context))
DRIVER(cuCtxGetDevice, DRIVER, (int *device), THEN(context_require(), ANSWER(device, context_current()->device)))
DRIVER(cuCtxGetDevice_v2, DRIVER, (int *device, void *context), THEN(check_context(context), ANSWER(device, given_context(context)->device)))
DRIVER(cuCtxSynchronize_v2, DRIVER, (void *context), THEN(check_context(context), context_synchronize(given_context(context))))
DRIVER(cuCtxGetApiVersion, DRIVER, (void *context, unsigned *version), THEN(check_context(context), ANSWER(version, CONTEXT_API_VERSION)))
DRIVER(cuCtxGetId, DRIVER, (void *context, uint64_t *id), THEN(check_context(context), ANSWER(id, (uintptr_t)object_handle(given_context(context)))))
DRIVER(cuCtxGetFlags, CONTEXT, (unsigned *flags), ANSWER(flags, context_current()->flags))
DRIVER(cuCtxSetFlags, CONTEXT, (unsigned flags), context_set_flags(context_current(), flags))

BOTH(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, DRIVER, (int *answer, int device, int peer), machine_can_access_peer(answer, device, peer))
BOTH(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute, DRIVER, (int *value, int attribute, int device, int peer), machine_peer_attribute(value, attribute, device, peer))
RUNTIME(cudaDeviceEnablePeerAccess, CONTEXT, (int peer, unsigned flags), machine_enable_peer(context_current_device(), peer, flags))
RUNTIME(cudaDeviceDisablePeerAccess, CONTEXT, (int peer), machine_disable_peer(context_current_device(), peer))
DRIVER(cuCtxEnablePeerAccess, CONTEXT, (void *peer, unsigned flags), THEN(check_context(peer), machine_enable_peer(context_current_device(), given_context(peer)->device, flags)))
DRIVER(cuCtxDisablePeerAccess, CONTEXT, (void *peer), THEN(check_context(peer), machine_disable_peer(context_current_device(), given_context(peer)->device)))
// clang-format on
