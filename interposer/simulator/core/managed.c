/* Managed memory never moves here. Advice and prefetches are checked, and remembered for the whole block. */
#include "interposer/simulator/core/allocation.h"

#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/machine/notes.h"

static cudaError_t find_managed(Block **block, const void *start, size_t size) {
    *block = memory_find(start);
    return valid_if(*block && (*block)->kind == MEMORY_MANAGED && size && block_holds(*block, start, size));
}

static cudaError_t check_location(int location) {
    return location == cudaCpuDeviceId ? cudaSuccess : machine_check_device(location);
}

cudaError_t managed_prefetch(const void *start, size_t size, int location, cudaStream_t handle) {
    Block *block;
    Stream *stream;
    TRY(find_managed(&block, start, size));
    TRY(check_location(location));
    TRY(stream_find_for_work(&stream, handle));
    if (stream->capture)
        return capture_invalidate(stream->capture, cudaErrorStreamCaptureUnsupported);
    block->advice.last_prefetch = location;
    return cudaSuccess;
}

cudaError_t managed_advise(const void *start, size_t size, int advice, int location) {
    Block *block;
    TRY(find_managed(&block, start, size));
    switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
        block->advice.read_mostly = advice == cudaMemAdviseSetReadMostly;
        return cudaSuccess;
    case cudaMemAdviseSetPreferredLocation:
        TRY(valid_if(check_location(location) == cudaSuccess));
        block->advice.preferred_location = location;
        return cudaSuccess;
    case cudaMemAdviseUnsetPreferredLocation:
        block->advice.preferred_location = cudaInvalidDeviceId;
        return cudaSuccess;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy: return valid_if(check_location(location) == cudaSuccess);
    default: return cudaErrorInvalidValue;
    }
}

cudaError_t managed_attribute(void *value, size_t value_bytes, int attribute, const void *start, size_t size) {
    Block *block;
    int *answer = value;
    TRY(find_managed(&block, start, size));
    TRY(valid_if(value_bytes && value_bytes % sizeof *answer == 0));
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly: return ANSWER(answer, block->advice.read_mostly);
    case cudaMemRangeAttributePreferredLocation: return ANSWER(answer, block->advice.preferred_location);
    case cudaMemRangeAttributeLastPrefetchLocation: return ANSWER(answer, block->advice.last_prefetch);
    default: machine_note_unsupported("this attribute of cudaMemRangeGetAttribute"); return cudaErrorNotSupported;
    }
}

cudaError_t managed_attach(cudaStream_t handle, void *start, size_t size, unsigned flags) {
    Stream *stream;
    const Block *block = memory_find_start(start);
    TRY(stream_find_for_work(&stream, handle));
    TRY(valid_if(block && block->kind == MEMORY_MANAGED && (size == 0 || size == block->size)));
    return valid_if(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                    (flags == cudaMemAttachSingle && !stream->is_legacy));
}
