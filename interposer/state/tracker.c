/* Devices, threads and error state; work, lifetimes and objects have a file each. */
#include "interposer/state/tracker.h"

#include "interposer/state/callbacks.h"
#include "interposer/state/deferred.h"
#include "interposer/state/driver.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"
#include "interposer/state/watches.h"

#include <driver_types.h>

void tracker_resolve(Call *call) {
    if (!process.skips_operators || call_does(call, API_LAUNCH_GRAPH))
        deferred_flush();
    for (int i = 0; process.skips_operators && i < call->use_count; i++)
        deferred_flush_at(call->uses[i].touch.address);
    resolve_stream(call);
    resolve_uses(call);
}

/* Copies and waits in a stream that the program made happen on that stream's device, whichever is current. */
static bool uses_current_device(const Call *call) {
    switch (call->function->action) {
    case API_ALLOCATE:
        return !call->stream && (call->function->space == SPACE_DEVICE || call->function->space == SPACE_ARRAY);
    case API_CREATE_STREAM:
    case API_CREATE_EVENT:
    case API_LAUNCH:
    case API_SYNC_DEVICE: return !call_has(call, ARG_CONTEXT);
    case API_COPY:
        return !call_has_operand(call, ARG_DST_DEVICE_ID) && call->stream_value <= (uintptr_t)cudaStreamPerThread;
    case API_MEMSET:
    case API_SYNC_STREAM: return call->stream_value <= (uintptr_t)cudaStreamPerThread;
    default: return false;
    }
}

static void note_unselected(Call *call) {
    Thread *thread = call->thread;
    if (thread->has_selected || thread->unselected || call->sees_one_gpu || call->function->family != API_RUNTIME ||
        thread_role.is_drivers || !uses_current_device(call) || process.unselected_count == UNSELECTED_KEPT)
        return;
    thread->unselected = (uint16_t)++process.unselected_count;
    process.unselected[thread->unselected] = (Unselected){
        .function = call->function, .stack = call_stack(call), .thread = thread->id, .is_main = thread->is_main};
}

static void track_fence(const Call *call) {
    if (call_is_flagged(call, API_FENCE))
        order_fence();
}

/* NVIDIA does not say whose default stream a plain copy of another device's memory follows. */
static void track_foreign_copy(const Call *call) {
    if (!call_does(call, API_COPY) || call->function->flags & (API_ASYNC | API_FENCE))
        return;
    for (const Use *use = call->uses; use < call->uses + call->use_count; use++) {
        int device = memory_is_live(use->allocation) ? use->allocation->resource.device : ANY_DEVICE;
        if (device != ANY_DEVICE && device != call->thread->device)
            order_complete_device(device);
    }
}

void tracker_notice(Call *call) {
    track_foreign_copy(call);
    note_unselected(call);
    track_fence(call);
    if (call_does(call, API_LAUNCH_GRAPH) && process.graphs_hide_order)
        order_complete_all();
}

static bool may_unpin(const Call *call) {
    return (call_is_flagged(call, API_RELEASE) && call->function->space == SPACE_PINNED) ||
           call_does(call, API_RESET_DEVICE) || call_does(call, API_DESTROY_CONTEXT) ||
           call_does(call, API_RELEASE_PRIMARY);
}

void tracker_before(Call *call) {
    callbacks_track_before(call);
    track_work_before(call);
    track_fence(call);
    track_lifetime_before(call);
    track_objects_before(call);
    watches_end_finished(may_unpin(call));
}

static void select_device(Call *call, int device) {
    Thread *thread = call->thread;
    if (call->sees_one_gpu || device < 0 || device >= MAX_DEVICES)
        return;
    if (!thread->has_selected && thread->unselected) {
        process.unselected[thread->unselected].selected_later = true;
        process.unselected[thread->unselected].selection = call_stack(call);
    }
    if (device != 0 && process.other_device == 0) {
        process.other_device = device;
        process.other_selection = call_stack(call);
    }
    thread->has_selected = true;
    thread->device = device;
    thread->context = 0;
}

static void add_context(uintptr_t value, int device, bool is_primary) {
    static uint32_t last_id;
    Resource *context = &handle_add(value, RESOURCE_CONTEXT)->resource;
    context->device = (int16_t)device;
    context->context = is_primary ? 0 : ++last_id;
}

static void select_context(Call *call) {
    const Handle *context = handle_find(driver_current_context(), RESOURCE_CONTEXT);
    select_device(call, context ? context->resource.device : driver_current_device());
    call->thread->context = context ? context->resource.context : 0;
}

static void set_peer_access(const Call *call, bool enabled) {
    int peer = (int)call_value(call, ARG_DEVICE);
    if (!call_has(call, ARG_DEVICE)) {
        const Handle *context = handle_find(call_value_at(call, 0), RESOURCE_CONTEXT);
        peer = context ? context->resource.device : ANY_DEVICE;
    }
    uint64_t *peers = &process.peers[call->thread->device];
    bool is_known = peer >= 0 && peer < MAX_DEVICES;
    if (enabled)
        *peers |= is_known ? UINT64_C(1) << peer : UINT64_MAX;
    else if (is_known)
        *peers &= ~(UINT64_C(1) << peer);
}

static void track_devices(Call *call) {
    bool is_primary = call_does(call, API_RETAIN_PRIMARY);
    if (is_primary || call_is_flagged(call, API_NEW_CONTEXT))
        add_context(call_result_at(call, 0), (int)call_value(call, ARG_DEVICE), is_primary);
    switch (call->function->action) {
    case API_SHARE_POOL: process.pools_are_shared = true; break;
    case API_SET_DEVICE: select_device(call, (int)call_value(call, ARG_DEVICE)); break;
    case API_SET_CONTEXT: select_context(call); break;
    case API_ENABLE_PEER: set_peer_access(call, true); break;
    case API_DISABLE_PEER: set_peer_access(call, false); break;
    default: break;
    }
}

static void track_errors(Call *call) {
    Thread *thread = call->thread;
    if (call_does(call, API_GET_LAST_ERROR) && call->status != cudaSuccess)
        thread->last_error.status = 0;
    if (call_does(call, API_GET_LAST_ERROR) || call_does(call, API_PEEK_LAST_ERROR))
        return;
    if (call->status == cudaSuccess) {
        if (call_does(call, API_LAUNCH) && thread->last_error.status)
            thread->last_error.launched = call_stack(call);
        if (call_does(call, API_ALLOCATE))
            thread->failed_allocation.status = 0;
    } else if (call->status != cudaErrorNotReady) {
        Failure failure = {call->status, call->function, call_stack(call), !call->explained, call->injected, 0};
        if (call->function->family == API_RUNTIME)
            thread->last_error = failure;
        if (call_does(call, API_ALLOCATE))
            thread->failed_allocation = failure;
    }
}

void tracker_after(Call *call) {
    callbacks_track_after(call);
    track_errors(call);
    track_work_after(call);
    track_lifetime_after(call);
    track_objects_after(call);
    watches_end_finished(false);
    if (call->status == cudaSuccess)
        track_devices(call);
    else if (call->status == cudaErrorPeerAccessAlreadyEnabled)
        set_peer_access(call, true);
    if (status_is_fault(call->status) && !call->injected)
        process.fault = call->status;
    if (status_breaks_capture(call->status))
        process.capture_was_broken = true;
}

void tracker_note_fault(int status) {
    process.fault = status;
}
