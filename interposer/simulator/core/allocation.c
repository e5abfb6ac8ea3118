/* Freeing waits for the work of the block's context, except for stream-ordered memory, as on a real card. */
#include "interposer/simulator/core/allocation.h"

#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/contexts.h"
#include "interposer/simulator/machine/properties.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PITCH_ALIGNMENT = 512 };

static bool flags_suit(MemoryKind kind, unsigned flags) {
    if (kind == MEMORY_MANAGED)
        return flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    return flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
}

cudaError_t allocate(void **address, size_t size, MemoryKind kind, unsigned flags) {
    TRY(valid_if(address));
    if (size == 0) {
        *address = NULL;
        return valid_if(!this_thread.call.is_driver_call || kind == MEMORY_PINNED);
    }
    TRY(valid_if(flags_suit(kind, flags)));
    TRY(capture_forbid_unsafe_call());
    Context *context = context_current();
    if (size > memory_available(context->device))
        work_advance_all(); /* which may free some */
    Block *block = memory_allocate(kind, size, context, context->device);
    if (!block) {
        *address = NULL;
        return cudaErrorMemoryAllocation;
    }
    block->flags = flags;
    *address = block_start(block);
    return cudaSuccess;
}

cudaError_t allocate_pitched(void **address, size_t *pitch, size_t width, size_t height) {
    size_t size;
    TRY(valid_if(address && pitch && width <= PTRDIFF_MAX));
    if (__builtin_mul_overflow(round_up(width, PITCH_ALIGNMENT), height, &size))
        return cudaErrorMemoryAllocation;
    TRY(allocate(address, size, MEMORY_DEVICE, 0));
    *pitch = size ? round_up(width, PITCH_ALIGNMENT) : 0;
    return cudaSuccess;
}

static cudaError_t release_when_idle(const Block *block) {
    const void *start = block_start(block);
    work_finish_context(block->context);
    Block *still_there = memory_find_start(start);
    TRY(valid_if(still_there));
    memory_release(still_there);
    return cudaSuccess;
}

cudaError_t free_device(void *address) {
    TRY(capture_forbid_unsafe_call());
    if (!address)
        return cudaSuccess;
    Block *block = memory_find_start(address);
    TRY(valid_if(block && !block->freed &&
                 (block->kind == MEMORY_DEVICE || block->kind == MEMORY_MANAGED || block->owner == OWNER_POOL)));
    if (block->owner == OWNER_PROGRAM)
        return release_when_idle(block);
    TRY(valid_if(block->owner == OWNER_POOL || block->owner == OWNER_GRAPH));
    pool_give_back(block);
    operation_run(&(Operation){.type = cudaGraphNodeTypeMemFree, .address = address});
    return cudaSuccess;
}

cudaError_t free_pinned(void *address) {
    TRY(capture_forbid_unsafe_call());
    if (!address)
        return cudaSuccess;
    const Block *block = memory_find_start(address);
    TRY(valid_if(block && block->kind == MEMORY_PINNED && block->owner != OWNER_POOL));
    return release_when_idle(block);
}

static bool is_mapped(void *start, size_t size) {
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return msync((char *)start - into_page, size + into_page, MS_ASYNC) == 0;
}

cudaError_t register_host(void *start, size_t size, unsigned flags) {
    TRY(valid_if(start && size && flags < 2 * cudaHostRegisterReadOnly));
    TRY(capture_forbid_unsafe_call());
    const Block *known = memory_find_overlap(start, size);
    if (known && known->kind == MEMORY_REGISTERED)
        return cudaErrorHostMemoryAlreadyRegistered;
    TRY(valid_if(!known && memory_bytes(start, size) && is_mapped(start, size)));
    Block *block = memory_register(start, size, context_current());
    block->device = context_current_device();
    block->flags = flags;
    return cudaSuccess;
}

cudaError_t unregister_host(void *start) {
    TRY(valid_if(start));
    TRY(capture_forbid_unsafe_call());
    const Block *block = memory_find(start);
    if (!block)
        return cudaErrorHostMemoryNotRegistered;
    TRY(valid_if(block->kind == MEMORY_REGISTERED && block_start(block) == start));
    return release_when_idle(block);
}

static const Block *find_pinned(const void *address) {
    const Block *block = memory_find(address);
    return block && (block->kind == MEMORY_PINNED || block->kind == MEMORY_REGISTERED) ? block : NULL;
}

cudaError_t pinned_device_pointer(void **device_pointer, void *host_pointer, unsigned flags) {
    TRY(valid_if(flags == 0 && find_pinned(host_pointer)));
    return ANSWER(device_pointer, host_pointer);
}

cudaError_t pinned_flags(unsigned *flags, void *host_pointer) {
    const Block *block = find_pinned(host_pointer);
    return block ? ANSWER(flags, block->flags | cudaHostAllocMapped) : cudaErrorInvalidValue;
}

cudaError_t memory_info(size_t *available, size_t *total) {
    (void)ANSWER(available, memory_available(context_current_device()));
    (void)ANSWER(total, CARD_MEMORY);
    return cudaSuccess;
}
