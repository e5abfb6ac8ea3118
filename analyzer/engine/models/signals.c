/* Locks, conditions and whatever else makes one thread wait for another. */
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"
#include "analyzer/summaries/call_graph.h"

enum { MAX_SHARED_FORGOTTEN = 256 };

typedef struct HeldLock {
    Value mutex;
    const struct HeldLock *next;
} HeldLock;

void signals_let_others_run(State *state) {
    const GArray *shared = state->engine->shared;
    for (guint i = shared->len; i > 0 && i + MAX_SHARED_FORGOTTEN > shared->len; i--)
        memory_forget_data(state, g_array_index(shared, Value, i - 1));
    state->engine->steps += MIN(shared->len, MAX_SHARED_FORGOTTEN);
    if (shared->len)
        streams_wait_for_all(state);
}

static bool waits_for_device(const Call *call) {
    return call_is(call, API_SYNC_DEVICE) || call_is(call, API_SYNC_STREAM) || call_is(call, API_SYNC_EVENT) ||
           ((call_is(call, API_COPY) || call_is(call, API_FREE)) && !call_has(call, API_ASYNC));
}

void signals_note_cuda_call(Call *call) {
    State *state = call->state;
    HostThread *thread = &state->thread;
    thread->last_call = current_site(state);
    thread->last_callee = call_name(call);
    if (!thread->first_call.location) {
        thread->first_call = thread->last_call;
        thread->first_callee = thread->last_callee;
    }
    if (!waits_for_device(call) || thread->callback.location)
        return;
    if (state->process.callback_pending || thread->spawned.location)
        for (const HeldLock *lock = state->process.locks; lock; lock = lock->next)
            raise_blocking(&(Blocking){state, lock->mutex, thread->last_call, thread->last_callee});
    state->process.callback_pending = false;
}

static void block_on(State *state, Value object) {
    if (object.kind == VALUE_POINTER)
        raise_blocking(&(Blocking){.state = state, .object = object});
    signals_let_others_run(state);
}

static void lock(State *state, Value mutex) {
    block_on(state, mutex);
    state->process.locks = ARENA_NEW(&state->engine->arena, HeldLock, mutex, state->process.locks);
}

/* Locks that were taken later are forgotten too, which only loses findings. */
static void unlock(State *state, Value mutex) {
    for (const HeldLock *held = state->process.locks; held; held = held->next)
        if (value_equal(held->mutex, mutex))
            state->process.locks = held->next;
}

static void notify(State *state, Value object) {
    const HostThread *thread = &state->thread;
    if (thread->spawned.location && thread->last_call.location)
        raise_blocking(&(Blocking){state, object, thread->last_call, thread->last_callee});
}

static bool model_guard(Call *call, const char *name) {
    State *state = call->state;
    Value self = call_self(call);
    if (call->callee->kind == IR_CONSTRUCTOR) {
        memory_store(state, self, POINTER_BYTES, call->count > 1 ? call_value(call, 1) : value_integer(0));
        if (call->count == 2)
            lock(state, call_value(call, 1));
    } else if (call->callee->kind == IR_DESTRUCTOR || g_str_equal(name, "unlock")) {
        unlock(state, memory_load(state, self, POINTER_BYTES, true));
    } else if (g_str_equal(name, "lock")) {
        lock(state, memory_load(state, self, POINTER_BYTES, true));
    } else {
        return false;
    }
    return true;
}

/* A predicate is not run: it only reads. */
static bool model_wait(Call *call, const char *name) {
    State *state = call->state;
    bool is_unbounded = IS_ANY_OF(name, "wait", "acquire", "pthread_cond_wait", "sem_wait");
    block_on(state, is_unbounded ? call_self(call) : (Value){0});
    if (g_str_equal(name, "load"))
        return false;
    streams_wait_for_all(state);
    state->process.callback_pending = false;
    if (is_unbounded)
        state->thread.last_call = (Site){0};
    return !g_str_has_suffix(call->callee->name, "future::wait");
}

bool signals_model(Call *call) {
    const IrFunction *callee = call->callee;
    const char *name = function_short_name(callee);
    const char *owner = callee->owner && callee->owner->template_name ? callee->owner->template_name : "";
    bool is_mutex = callee->is_library && g_str_has_suffix(owner, "mutex");
    if (!callee->is_library)
        return false;
    if (IS_ANY_OF(owner, "std::lock_guard", "std::unique_lock", "std::scoped_lock"))
        return model_guard(call, name);
    if (function_waits(callee))
        return model_wait(call, name);
    if (g_str_equal(name, "pthread_mutex_lock") || (is_mutex && g_str_equal(name, "lock")))
        lock(call->state, call_self(call));
    else if (g_str_equal(name, "pthread_mutex_unlock") || (is_mutex && g_str_equal(name, "unlock")))
        unlock(call->state, call_self(call));
    else if (IS_ANY_OF(name, "notify_one", "notify_all", "pthread_cond_signal", "pthread_cond_broadcast", "sem_post"))
        notify(call->state, call_self(call));
    else
        return IS_ANY_OF(name, "pthread_mutex_init", "pthread_mutex_destroy", "pthread_cond_init",
                         "pthread_cond_destroy", "sem_init", "sem_destroy");
    return true;
}
