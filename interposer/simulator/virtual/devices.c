/* Counting and describing devices, and peer access. Contexts on one GPU can always reach each other's memory, so peer
 * access is only bookkeeping: a kernel that lacks it still runs, and it is cudaguard that reports it. */
#include "interposer/simulator/machine/properties.h"
#include "interposer/simulator/machine/runtime_version.h"
#include "interposer/simulator/virtual/contexts.h"
#include "interposer/simulator/virtual/owners.h"

static cudaError_t distinguish_attribute(int *value, int attribute, int device) {
    if (attribute == cudaDevAttrPciBusId)
        *value = machine_distinguish_bus(*value, device);
    return cudaSuccess;
}

static int first_bus(void) {
    int bus = 0;
    (void)REAL(cuDeviceGetAttribute, &bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0);
    return bus;
}

// clang-format off
BOTH(cudaGetDeviceCount, cuDeviceGetCount, (int *count), THEN(real(count), ANSWER(count, machine_device_count())))
DRIVER(cuDeviceGet, (int *device, int ordinal), THEN(real(device, real_ordinal(ordinal)), ANSWER(device, ordinal)))
RUNTIME(cudaChooseDevice, (int *device, const void *wishes), THEN(real(device, wishes), ANSWER(device, 0)))
BOTH(cudaDeviceGetAttribute, cuDeviceGetAttribute, (int *value, int attribute, int device), THEN(real(value, attribute, real_ordinal(device)), distinguish_attribute(value, attribute, device)))
RUNTIME(cudaGetDeviceProperties, (void *properties, int device), THEN(real(properties, real_ordinal(device)), (properties_distinguish(properties, machine_runtime_major(), device), cudaSuccess)))
RUNTIME(cudaGetDeviceProperties_v2, (void *properties, int device), THEN(real(properties, real_ordinal(device)), (properties_distinguish(properties, 12, device), cudaSuccess)))
DRIVER(cuDeviceGetUuid, (char *uuid, int device), THEN(real(uuid, real_ordinal(device)), (machine_distinguish_uuid(uuid, device), cudaSuccess)))
DRIVER(cuDeviceGetUuid_v2, (char *uuid, int device), THEN(real(uuid, real_ordinal(device)), (machine_distinguish_uuid(uuid, device), cudaSuccess)))
BOTH(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *text, int capacity, int device), device ? machine_write_bus_id(text, capacity, first_bus(), device) : real(text, capacity, 0))
BOTH(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, (int *device, const char *text), machine_find_bus_id(device, text, first_bus()))

BOTH(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, (int *answer, int device, int peer), machine_can_access_peer(answer, device, peer))
BOTH(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute, (int *value, int attribute, int device, int peer), machine_peer_attribute(value, attribute, device, peer))
RUNTIME(cudaDeviceEnablePeerAccess, (int peer, unsigned flags), machine_enable_peer(current_device(), peer, flags))
RUNTIME(cudaDeviceDisablePeerAccess, (int peer), machine_disable_peer(current_device(), peer))
DRIVER(cuCtxEnablePeerAccess, (CUcontext peer, unsigned flags), machine_enable_peer(current_device(), owner_of(peer), flags))
DRIVER(cuCtxDisablePeerAccess, (CUcontext peer), machine_disable_peer(current_device(), owner_of(peer)))
// clang-format on
