#include "interposer/state/callbacks.h"

#include "interposer/state/process.h"

enum { PAST_CALLS = 64 };

static Wait *_Atomic newest_wait;
static Caller past_calls[PAST_CALLS];
static unsigned past_count;

void callbacks_begin_wait(Wait *wait) {
    wait->older = newest_wait;
    newest_wait = wait;
}

void callbacks_end_wait(const Wait *wait) {
    if (newest_wait == wait)
        newest_wait = wait->older;
    for (Wait *newer = newest_wait; newer; newer = newer->older)
        if (newer->older == wait)
            newer->older = wait->older;
    for (Caller *past = past_calls; wait->kind == WAIT_JOIN && past < past_calls + PAST_CALLS; past++)
        if (pthread_equal(past->handle, wait->joined))
            past->function = NULL;
}

const Wait *callbacks_newest_wait(void) {
    return newest_wait;
}

bool callbacks_are_waiting(void) {
    return atomic_load_explicit(&newest_wait, memory_order_relaxed);
}

static bool blocks(const Call *call) {
    switch (call->function->action) {
    case API_SYNC_DEVICE:
    case API_SYNC_STREAM:
    case API_SYNC_EVENT: return true;
    case API_COPY:
    case API_FREE: return !(call->function->flags & API_ASYNC);
    default: return false;
    }
}

Caller caller_of(Call *call) {
    const Thread *thread = call->thread;
    return (Caller){call->function,
                    call_stack(call),
                    thread->handle,
                    thread->id,
                    thread->device,
                    blocks(call),
                    (thread_role.was_started_by_callback || thread_role.was_woken_by_callback) &&
                        !thread_role.has_signalled};
}

void callbacks_track_before(Call *call) {
    bool is_summoned = thread_role.was_started_by_callback || thread_role.was_woken_by_callback;
    if (!call->explained && (is_summoned || (process.last_callback && blocks(call))))
        call->thread->calling = caller_of(call);
}

void callbacks_track_after(Call *call) {
    Caller *calling = &call->thread->calling;
    if (calling->function && thread_role.was_started_by_callback)
        past_calls[past_count++ % PAST_CALLS] = *calling;
    calling->function = NULL;
    thread_role.was_woken_by_callback = false;
}

const Caller *callbacks_past_call(pthread_t thread, const Caller *previous) {
    for (const Caller *past = previous ? previous + 1 : past_calls; past < past_calls + PAST_CALLS; past++)
        if (past->function && pthread_equal(past->handle, thread))
            return past;
    return NULL;
}
