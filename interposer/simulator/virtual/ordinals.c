/* Calls that need nothing but a real device in place of a virtual one. Each of their parameters fits a register, so a
 * row gives only the position of the ordinal or location, from 0. */
#include "interposer/simulator/machine/runtime_version.h"
#include "interposer/simulator/virtual/real.h"

#include <string.h>

typedef uintptr_t Word;
typedef struct cudaMemLocation Location;

static Word ordinal(Word word) {
    return (Word)real_ordinal((int)word);
}

static Word location(Word word) {
    Location given;
    memcpy(&given, &word, sizeof given);
    given = real_location(given);
    memcpy(&word, &given, sizeof given);
    return word;
}

static Word location_since_13(Word word) {
    return machine_runtime_major() <= 12 ? ordinal(word) : location(word);
}

#define ROW(name, translate, position)                                                                                 \
    EXPORT_AS(#name, cudaError_t, export_##name, (Word a, Word b, Word c, Word d, Word e)) {                           \
        Word words[] = {a, b, c, d, e};                                                                                \
        words[position] = translate(words[position]);                                                                  \
        return REAL_AS(export_##name, #name)(words[0], words[1], words[2], words[3], words[4]);                        \
    }

// clang-format off
ROW(cudaInitDevice, ordinal, 0)
ROW(cudaDeviceGetTexture1DLinearMaxWidth, ordinal, 2)
ROW(cudaDeviceGetHostAtomicCapabilities, ordinal, 3)
ROW(cudaDeviceGetNvSciSyncAttributes, ordinal, 1)
ROW(cudaDeviceRegisterAsyncNotification, ordinal, 0)
ROW(cudaDeviceUnregisterAsyncNotification, ordinal, 0)
ROW(cudaArrayGetMemoryRequirements, ordinal, 2)
ROW(cudaMipmappedArrayGetMemoryRequirements, ordinal, 2)
ROW(cudaDeviceGraphMemTrim, ordinal, 0)
ROW(cudaDeviceGetGraphMemAttribute, ordinal, 0)
ROW(cudaDeviceSetGraphMemAttribute, ordinal, 0)
ROW(cudaKernelSetAttributeForDevice, ordinal, 3)
ROW(cudaDeviceGetDevResource, ordinal, 0)
ROW(cudaMemPrefetchAsync, location_since_13, 2)
ROW(cudaMemPrefetchAsync_ptsz, location_since_13, 2)
ROW(cudaMemPrefetchAsync_v2, location, 2)
ROW(cudaMemPrefetchAsync_v2_ptsz, location, 2)
ROW(cudaMemAdvise, location_since_13, 3)
ROW(cudaMemAdvise_v2, location, 3)

ROW(cuDeviceGetName, ordinal, 2)
ROW(cuDeviceGetLuid, ordinal, 2)
ROW(cuDeviceTotalMem_v2, ordinal, 1)
ROW(cuDeviceGetProperties, ordinal, 1)
ROW(cuDeviceComputeCapability, ordinal, 2)
ROW(cuDeviceGetTexture1DLinearMaxWidth, ordinal, 3)
ROW(cuDeviceGetHostAtomicCapabilities, ordinal, 3)
ROW(cuDeviceGetNvSciSyncAttributes, ordinal, 1)
ROW(cuDeviceGetExecAffinitySupport, ordinal, 2)
ROW(cuDeviceGetDevResource, ordinal, 0)
ROW(cuDeviceRegisterAsyncNotification, ordinal, 0)
ROW(cuDeviceUnregisterAsyncNotification, ordinal, 0)
ROW(cuArrayGetMemoryRequirements, ordinal, 2)
ROW(cuMipmappedArrayGetMemoryRequirements, ordinal, 2)
ROW(cuDeviceGraphMemTrim, ordinal, 0)
ROW(cuDeviceGetGraphMemAttribute, ordinal, 0)
ROW(cuDeviceSetGraphMemAttribute, ordinal, 0)
ROW(cuKernelGetAttribute, ordinal, 3)
ROW(cuKernelSetAttribute, ordinal, 3)
ROW(cuKernelSetCacheConfig, ordinal, 2)
ROW(cuMemPrefetchAsync, ordinal, 2)
ROW(cuMemPrefetchAsync_ptsz, ordinal, 2)
ROW(cuMemPrefetchAsync_v2, location, 2)
ROW(cuMemPrefetchAsync_v2_ptsz, location, 2)
ROW(cuMemAdvise, ordinal, 3)
ROW(cuMemAdvise_v2, location, 3)
// clang-format on
