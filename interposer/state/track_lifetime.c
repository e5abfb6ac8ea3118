/* The creation and release of memory, streams and events. */
#include "interposer/state/address_space.h"
#include "interposer/state/driver.h"
#include "interposer/state/modules.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

/* Every creating function returns its result through its first parameter. */
static void describe_new(Resource *resource, Call *call) {
    const Thread *thread = call->thread;
    resource->creator = call->function;
    resource->created = call_stack(call);
    resource->device = (int16_t)call_device(call);
    if (module_of_caller(resource->created).owner == OWNER_PROGRAM)
        process.has_resources = true;
    resource->context = thread->context;
    resource->unselected = thread->has_selected ? 0 : thread->unselected;
    resource->escaped = memory_at(call_value_at(call, 0)) != NULL && !call_does(call, API_REGISTER);
}

static size_t allocated_bytes(const Call *call) {
    if (call->function->space == SPACE_ARRAY)
        return 1;
    if (call_has_operand(call, ARG_DEPTH))
        return call_operand(call, ARG_OUT_PITCH) * call_operand(call, ARG_HEIGHT) * call_operand(call, ARG_DEPTH);
    if (call_has(call, ARG_OUT_PITCH))
        return call_result(call, ARG_OUT_PITCH) * call_value(call, ARG_HEIGHT);
    return call_value(call, ARG_BYTES);
}

static void allocate_in_stream(Call *call, Allocation *allocation) {
    bool names_pool = call_has(call, ARG_POOL);
    if (call->stream && call->stream->resource.creator)
        allocation->resource.device = call->stream->resource.device;
    if (names_pool) { /* which may be any device's, or the host's */
        allocation->resource.device = ANY_DEVICE;
        allocation->space = driver_memory_space(memory_start(allocation));
    }
    if (!call->timeline)
        return;
    if (call->timeline->capture)
        allocation->source = SOURCE_GRAPH;
    Touch touch = {memory_start(allocation), memory_size(allocation), .mode = TOUCH_ALLOCATES, .stack = call->stack};
    memory_add_access(allocation, &touch, order_submit(call->timeline));
}

static void add_memory(Call *call, uintptr_t start, size_t size, MemorySource source) {
    if (!start || !size)
        return;
    Allocation *allocation = memory_add(start, size, call->function->space, source);
    describe_new(&allocation->resource, call);
    allocation->aliased = call_value(call, ARG_FLAGS) & cudaHostAllocMapped;
    allocation->unwatchable = source == SOURCE_REGISTERED &&
                              call_value(call, ARG_FLAGS) & (cudaHostRegisterReadOnly | cudaHostRegisterIoMemory);
    if (source == SOURCE_STREAM_ORDERED)
        allocate_in_stream(call, allocation);
    if (source == SOURCE_MAPPED)
        allocation->resource.device = ANY_DEVICE;
}

/* A virtual memory mapping may be of the host's memory, which only the driver knows. */
static void add_mapping(Call *call) {
    bool is_placed = call_has(call, ARG_POINTER);
    uintptr_t start = is_placed ? call_value(call, ARG_POINTER) : call_result(call, ARG_OUT_POINTER);
    if (!is_placed && memory_is_live(memory_at(start)))
        return;
    add_memory(call, start, is_placed ? call_value(call, ARG_BYTES) : driver_bytes_from(start), SOURCE_MAPPED);
    Allocation *mapping = memory_at(start);
    if (mapping && is_placed)
        mapping->space = SPACE_UNKNOWN;
    else if (mapping && mapping->space == SPACE_UNKNOWN)
        mapping->space = driver_memory_space(start);
}

static void add_handle(Call *call, uintptr_t value, ResourceKind kind) {
    Handle *handle = handle_add(value, kind);
    describe_new(&handle->resource, call);
    if (kind == RESOURCE_STREAM)
        handle->timeline =
            timeline_create(call->thread->device, !(call_value(call, ARG_FLAGS) & cudaStreamNonBlocking));
    if (kind == RESOURCE_STREAM && module_of_caller(call->stack).owner != OWNER_LIBRARY)
        process.has_streams = true;
    handle->opaque = call_is_flagged(call, API_HIDDEN_ORDER);
    if (handle->opaque || call_has(call, ARG_CONTEXT))
        handle->resource.device = ANY_DEVICE;
}

/* A handle that works, though its creation was not seen. Its stream may be blocking, which orders more. */
static void adopt_handles(Call *call) {
    if (call->has_stream && !call->timeline && !call_does(call, API_DESTROY_STREAM)) {
        Handle *stream = call->stream ? call->stream : handle_add(call->stream_value, RESOURCE_STREAM);
        if (handle_is_live(stream))
            stream->timeline = timeline_create(call->thread->device, true);
    }
    uintptr_t event = call_value(call, ARG_EVENT);
    if (event && !handle_find(event, RESOURCE_EVENT) && !call_does(call, API_DESTROY_EVENT))
        handle_add(event, RESOURCE_EVENT)->opaque = true;
}

static void free_memory(Call *call) {
    Allocation *allocation = memory_at(call_value(call, ARG_POINTER));
    if (!memory_is_live(allocation))
        return;
    /* CUDA refuses to capture the release of older memory, since the graph would free it each time it runs. */
    bool is_refused = call->timeline && call->timeline->capture && allocation->source != SOURCE_GRAPH;
    if (!call_frees(call, allocation) || is_refused) {
        allocation->resource.blamed = true;
    } else if (allocation->source == SOURCE_GRAPH) {
        memory_forget(allocation);
    } else {
        call->released = memory_start(allocation);
        allocation->resource.blamed = call->finding;
        memory_release(allocation, call->function, call_stack(call));
    }
}

/* A free that is not ordered on a stream waits for the device, except for stream-ordered memory. */
static void finish_free(const Call *call) {
    Allocation *allocation = memory_at(call->released);
    if (call->has_stream || !call_value(call, ARG_POINTER) ||
        (allocation && allocation->source == SOURCE_STREAM_ORDERED))
        return;
    if (allocation && allocation->space == SPACE_DEVICE && allocation->resource.device == call->thread->device)
        order_complete_device(call->thread->device);
    else
        order_complete_all();
}

static void unmap_memory(Call *call) {
    uintptr_t start = call_value(call, ARG_POINTER), end = start + call_value(call, ARG_BYTES);
    Allocation *mapping = memory_at(start);
    while (memory_is_live(mapping) && mapping->source == SOURCE_MAPPED) {
        uintptr_t next = memory_start(mapping) + memory_size(mapping);
        memory_release(mapping, call->function, call_stack(call));
        mapping = next < end ? memory_at(next) : NULL;
    }
}

static Handle *destroyed_by(const Call *call) {
    return call_does(call, API_DESTROY_STREAM) ? handle_find(call_value(call, ARG_STREAM), RESOURCE_STREAM)
                                               : handle_find(call_value(call, ARG_EVENT), RESOURCE_EVENT);
}

static bool belongs(const Resource *resource, int device, uint32_t context) {
    return !resource->releaser && resource->creator && resource->context == context &&
           (resource->device == device || resource->device == ANY_DEVICE);
}

/* Access ends both ways. */
static void forget_peers(int device) {
    process.peers[device] = 0;
    for (size_t other = 0; other < MAX_DEVICES; other++)
        process.peers[other] &= ~(UINT64_C(1) << device);
}

/* What may or may not go with the context is forgotten. */
static void end_context(Call *call, int device, uint32_t context) {
    if (device < 0 || device >= MAX_DEVICES)
        return;
    for (Allocation *allocation = memory_from(0); allocation;) {
        Range place = allocation->resource.range;
        if (belongs(&allocation->resource, device, context) &&
            (allocation->source == SOURCE_GRAPH || !api_survives_reset(allocation->resource.creator))) {
            if (allocation->source == SOURCE_ALLOCATED && allocation->resource.device == device)
                memory_release(allocation, call->function, call_stack(call));
            else
                memory_forget(allocation);
        }
        allocation = memory_from(place.start + place.size);
    }
    for (Handle *handle = handle_first(); handle; handle = handle_after(handle))
        if (belongs(&handle->resource, device, context) && handle->resource.device == device)
            handle_release(handle, call->function, call_stack(call));
    order_complete_device(device);
    kernels_invalidate();
    process.fault = 0;
    if (context == 0)
        forget_peers(device);
}

static void track_contexts(Call *call) {
    int device = call_has(call, ARG_DEVICE) ? (int)call_value(call, ARG_DEVICE) : call->thread->device;
    if (call_does(call, API_RESET_DEVICE) ||
        (call_does(call, API_RELEASE_PRIMARY) && !process.unloaded && !driver_primary_context_is_active(device)))
        end_context(call, device, 0);
    if (!call_does(call, API_DESTROY_CONTEXT))
        return;
    Handle *context = handle_find(call_value_at(call, 0), RESOURCE_CONTEXT);
    if (context) {
        end_context(call, context->resource.device, context->resource.context);
        handle_forget(context);
    }
}

void track_overwrite(const Call *call, ResourceKind kind) {
    uintptr_t place = call_value_at(call, result_argument(call->function) - 1), old = 0;
    if (memory_at(place) || address_read(&old, place, sizeof old) != sizeof old)
        return;
    Resource *resource = kind == RESOURCE_MEMORY ? (Resource *)memory_at(old) : (Resource *)handle_find(old, kind);
    if (resource && resource->range.start == old)
        resource->overwritten = true;
}

void track_lifetime_before(Call *call) {
    switch (call->function->action) {
    case API_ALLOCATE:
        if (!call->has_stream) /* which is too quick to afford a system call */
            track_overwrite(call, RESOURCE_MEMORY);
        break;
    case API_CREATE_STREAM: track_overwrite(call, RESOURCE_STREAM); break;
    case API_FREE:
    case API_UNREGISTER: free_memory(call); break;
    case API_DESTROY_STREAM:
    case API_DESTROY_EVENT: {
        Handle *handle = destroyed_by(call);
        if (handle_is_live(handle)) {
            call->released = handle->resource.range.start;
            handle_release(handle, call->function, call_stack(call));
        }
        break;
    }
    case API_UNLOAD_CODE: kernels_invalidate(); break;
    default: break;
    }
}

/* A release that was tried is no leak, whatever became of it. */
static void undo_release(const Call *call) {
    bool is_memory = call_has(call, ARG_POINTER);
    Resource *resource = is_memory ? (Resource *)memory_at(call->released) : (Resource *)destroyed_by(call);
    if (!resource)
        return;
    resource->blamed = true;
    if (is_memory)
        memory_revive((Allocation *)resource);
    else
        handle_revive((Handle *)resource);
}

static void track_success(Call *call) {
    switch (call->function->action) {
    case API_ALLOCATE:
        add_memory(call, call_result(call, ARG_OUT_POINTER), allocated_bytes(call),
                   call->has_stream ? SOURCE_STREAM_ORDERED : SOURCE_ALLOCATED);
        break;
    case API_REGISTER:
        add_memory(call, call_value(call, ARG_POINTER), call_value(call, ARG_BYTES), SOURCE_REGISTERED);
        break;
    case API_ALIAS: {
        Allocation *pinned = memory_at(call_value(call, ARG_POINTER));
        if (pinned)
            pinned->aliased = memory_block_at(call_value(call, ARG_POINTER))->aliased = true;
        break;
    }
    case API_SYMBOL_ADDRESS:
    case API_MAP: add_mapping(call); break;
    case API_UNMAP: unmap_memory(call); break;
    case API_FREE:
    case API_UNREGISTER: finish_free(call); break;
    case API_CREATE_STREAM: add_handle(call, call_result(call, ARG_OUT_STREAM), RESOURCE_STREAM); break;
    case API_CREATE_EVENT: add_handle(call, call_result(call, ARG_OUT_EVENT), RESOURCE_EVENT); break;
    default: track_contexts(call);
    }
}

void track_lifetime_after(Call *call) {
    if (call->status == cudaSuccess) {
        adopt_handles(call);
        track_success(call);
    } else if (call->released && !call_destroys_object(call)) {
        undo_release(call);
    }
}

void tracker_lose(Allocation *allocation) {
    if (allocation->source == SOURCE_REGISTERED)
        memory_forget(allocation);
    else
        allocation->resource.blamed = true;
}
