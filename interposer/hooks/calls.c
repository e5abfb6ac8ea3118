#include "interposer/hooks/calls.h"

#include "interposer/checks/checks.h"
#include "interposer/checks/words.h"
#include "interposer/common/guest.h"
#include "interposer/hooks/decode.h"
#include "interposer/hooks/lifecycle.h"
#include "interposer/state/callbacks.h"
#include "interposer/state/process.h"
#include "interposer/state/repeats.h"
#include "interposer/state/status.h"
#include "interposer/state/submissions.h"
#include "interposer/state/tracker.h"

#include <string.h>

Call *call_open(const Entry *entry, const void *record, StackId stack) {
    KEEP_ERRNO;
    thread_role.in_call = true;
    if (!atomic_load_explicit(&process.started, memory_order_acquire))
        lifecycle_connect();
    Thread *thread = thread_self();
    Call *call = &thread->call;
    memset(call, 0, offsetof(Call, uses));
    call->entry = entry;
    call->function = entry->function;
    call->work = entry->function->action;
    call->record = record;
    call->thread = thread;
    call->stack = stack;
    channel_enter(entry->function);
    if (!entry->is_light)
        decode_call(call);
    if (call->work == API_LAUNCH)
        call->launch.kernel = thread_find_kernel(thread, call->launch.key);
    return call;
}

bool call_can_wait_for_kernel(const Call *call) {
    state_lock();
    bool is_safe = call->stream_value <= (uintptr_t)cudaStreamPerThread ||
                   handle_is_live(handle_find(call->stream_value, RESOURCE_STREAM));
    state_unlock();
    return is_safe && call->function->family == API_RUNTIME;
}

void call_learn_kernel(Call *call, uintptr_t handle, const char *symbol) {
    KEEP_ERRNO;
    Kernel kernel;
    if (handle && kernel_describe(&kernel, handle, symbol)) {
        state_lock();
        call->launch.kernel = kernel_add(call->launch.key, &kernel);
        state_unlock();
    }
}

static bool creates_or_works(const Call *call) {
    return call_is_work(call) || call_has(call, ARG_OUT_POINTER) || call_has(call, ARG_OUT_STREAM) ||
           call_has(call, ARG_OUT_EVENT);
}

static void begin_checked(Call *call) {
    if (creates_or_works(call) || call->is_node || call->function->flags & API_RELEASE)
        call_stack(call); /* the slowest step, so not under the lock */
    if (thread_role.runs_main && creates_or_works(call))
        lifecycle_note_activity();
    decode_kernel_arguments(call);
    state_lock();
    do {
        tracker_resolve(call);
        tracker_notice(call);
        checks_before(call);
        tracker_before(call);
    } while (call_has(call, ARG_COUNT) && !call->explained && decode_batch_part(call, +1));
    if (call->submission)
        describe_call(call->submission->text, sizeof call->submission->text, call);
    (repeats_remember(call) ? state_unlock_unchanged : state_unlock)();
}

void call_begin(Call *call) {
    call->has_begun = true;
    call->began = channel_settings()->wants_calls ? channel_now() : 0;
    if (call->entry->is_light && !thread_is_out_of_place())
        return;
    KEEP_ERRNO;
    begin_checked(call);
}

/* Most calls of a busy program only enqueue work, and all there is to know of that was tracked before them. */
static bool is_settled(const Call *call) {
    if (call->status != cudaSuccess || call->pending || call->unproven || call->thread->calling.function ||
        thread_role.was_woken_by_callback || call->thread->is_capturing)
        return false;
    bool enqueues =
        (call_does(call, API_LAUNCH) && launch_is_described(&call->launch)) || call_does(call, API_LAUNCH_GRAPH);
    return call->entry->is_light || (enqueues && call->timeline && !call->thread->last_error.status);
}

static void trace(Call *call) {
    char text[CALL_TEXT_BYTES];
    describe_call(text, sizeof text, call);
    channel_trace(&(ChannelCall){text, status_name(call->status, call->function->family), call->thread->device,
                                 call->stream_value, call_stack(call), call->began});
}

/* A static runtime makes light driver calls of its own while it starts, before it has registered its exit handler. */
static bool has_started_cuda(const Call *call) {
    if (call->function->family == API_DRIVER && call->entry->is_light && !(call->function->flags & API_NO_CONTEXT))
        return false;
    return api_starts_driver(call->function) && call->status != cudaErrorInitializationError &&
           call->status != cudaErrorInsufficientDriver && call->status != cudaErrorNoDevice && !call->injected;
}

void call_end(Call *call, int status) {
    KEEP_ERRNO;
    call->status = status;
    call->has_returned = true;
    call->explained |= thread_role.was_refused && status != cudaSuccess;
    thread_role.was_refused = false;
    if (!atomic_load_explicit(&process.started, memory_order_acquire) && has_started_cuda(call))
        lifecycle_start(call_stack(call));
    if (!is_settled(call)) {
        state_lock();
        do {
            tracker_resolve(call);
            checks_after(call);
            tracker_after(call);
        } while (status == cudaSuccess && decode_batch_part(call, -1));
        state_unlock();
    }
    if (call_does(call, API_CREATE_STREAM) && process.has_streams)
        lifecycle_note_stream();
    if (call->began)
        trace(call);
    channel_leave();
    thread_role.in_call = false;
}
