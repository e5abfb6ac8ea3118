/* A thread runs to its end where it is created, which is one valid schedule unless it waits for a signal. One that may
 * wait runs on a copy of the path that knows little of the shared data, and that copy is then dropped. */
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/paths/invoke.h"
#include "analyzer/engine/paths/lifetime.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

enum { LAUNCH_DEFERRED = 2 };

typedef struct Thread {
    Site first_call;
    const char *first_callee;
} Thread;

typedef struct {
    const IrFunction *function;
    Value arguments[MAX_FORWARDED];
    uint32_t count;
} Job;

void threads_forget_devices(State *state, uint32_t first_region) {
    for (uint32_t i = 0; i < state->object_count; i++) {
        Region *region = state->objects[i]->region;
        if (region->id >= first_region && state->objects[i]->traits.before_selection) {
            Traits *traits = &state_edit(state, region)->traits;
            traits->before_selection = false;
            traits->device = unknown_term(state->engine);
        }
    }
}

/* Runs the job as `thread`, which is left as it ended. Returns false if the job never returns. */
static bool run_as(const Call *call, State *state, const Job *job, HostThread *thread, Value *result) {
    HostThread parent = state->thread;
    Process before = state->process;
    const struct HostThreadLink *outside_parallel = state->outside_parallel;
    state->thread = *thread;
    state->process.capture = (Site){0};
    state->process.locks = NULL;
    state->outside_parallel = NULL;
    Call runner = *call;
    runner.state = state;
    Value record = value_pointer(region_new(state->engine, REGION_UNKNOWN, SPACE_UNKNOWN));
    *result = invoke_from(&runner, job->function, job->arguments, job->count, record);
    *thread = state->thread;
    state->thread = parent;
    state->process.capture = before.capture;
    state->process.locks = before.locks;
    state->outside_parallel = outside_parallel;
    return !runner.ends_path;
}

/* From now on the job may change what it can reach, at any time. */
static void share(State *state, const Job *job, FunctionInfo *info) {
    Engine *engine = state->engine;
    g_array_append_vals(engine->shared, job->arguments, job->count);
    const GPtrArray *globals = info ? function_globals(&engine->graph, info) : NULL;
    for (guint i = 0; globals && i < globals->len; i++) {
        Value global = value_pointer(region_of_global(engine, g_ptr_array_index(globals, i)));
        g_array_append_val(engine->shared, global);
    }
    signals_let_others_run(state);
}

static Value run_job(Call *call, const Job *job, HostThread *thread) {
    State *state = call->state;
    FunctionInfo *info = function_info(&state->engine->graph, job->function);
    bool may_wait = info && info->effects & EFFECT_WAITS;
    uint32_t first_region = state->engine->region_count;
    if (may_wait)
        share(state, job, info);
    State *copy = state_fork(state);
    Value result;
    if (run_as(call, copy, job, thread, &result) && !may_wait) {
        state_become(state, copy);
        threads_forget_devices(state, first_region);
        return result;
    }
    if (may_wait && !copy->failing)
        lifetime_confirm(copy);
    state_free(copy);
    if (!may_wait)
        share(state, job, info);
    state->process.peers_unknown = state->process.peers_unknown || (info && info->effects & EFFECT_ENABLES_PEER);
    state->process.unknown_registered = state->process.unknown_registered || (info && info->effects & EFFECT_REGISTERS);
    return unknown_value(state->engine, job->function->result_type);
}

/* Returns what stands for the thread; it holds the result. */
static Value spawn(Call *call, const Job *job) {
    State *state = call->state;
    HostThread thread = {.spawned = current_site(state)};
    Value result = run_job(call, job, &thread);
    Value handle = heap_allocate(state, (Value){0}, "a thread");
    memory_store(state, handle, POINTER_BYTES, result);
    if (thread.first_call.location)
        handle.region->thread = ARENA_NEW(&state->engine->arena, Thread, thread.first_call, thread.first_callee);
    return handle;
}

static Value spawn_unseen(Call *call, uint32_t first) {
    for (uint32_t i = first; i < call->count; i++)
        memory_hand_over(call->state, call->arguments[i]);
    call->state->process.ran_unseen_code = true;
    return unknown_value(call->state->engine, NULL);
}

static Value spawn_callable(Call *call, uint32_t position) {
    Callable callable = callable_of_argument(call, position, (int)(call->count - position - 1));
    if (!callable.function)
        return spawn_unseen(call, position);
    Job job = {callable.function, {callable.object}, callable.object.kind != VALUE_UNDEFINED};
    job.count = callable_forward(call, position + 1, job.function, job.arguments, job.count);
    return spawn(call, &job);
}

static Value join(Call *call, Value handle) {
    State *state = call->state;
    const Thread *thread = handle.kind == VALUE_POINTER ? handle.region->thread : NULL;
    if (thread)
        raise_blocking(&(Blocking){state, (Value){0}, thread->first_call, thread->first_callee});
    if (thread && !state->thread.first_call.location) {
        state->thread.first_call = thread->first_call;
        state->thread.first_callee = thread->first_callee;
    }
    signals_let_others_run(state);
    return memory_load(state, handle, POINTER_BYTES, false);
}

void threads_run_callback(Call *call) {
    State *state = call->state;
    Value function = call_argument(call, ARG_CALLBACK).value;
    Value stream = call_argument(call, ARG_STREAM).value;
    Value data = call_argument(call, ARG_USER_DATA).value;
    streams_enqueue(state, stream);
    state->thread.last_call = (Site){0};
    if (function.kind != VALUE_FUNCTION || !function_info(&state->engine->graph, function.function)) {
        memory_escape(state, data, ESCAPE_WRITTEN);
        streams_wait_for(state, stream);
        return;
    }
    Job job = {function.function, {stream, value_integer(0)}, function.function->parameter_count > 1 ? 3 : 1};
    job.arguments[job.count - 1] = data;
    /* The stream's work has finished for the callback, which may tell this thread in any way. */
    streams_wait_for(state, stream);
    HostThread thread = {
        .device = unknown_term(state->engine), .unseen_selection = true, .callback = current_site(state)};
    run_job(call, &job, &thread);

    state->process.callback_pending = true;
}

static bool construct_thread(Call *call, const IrType *type, Value self, uint32_t first) {
    if (first < call->count && !g_str_has_suffix(type->template_name, "thread"))
        return false;
    memory_store(call->state, self, POINTER_BYTES,
                 first < call->count ? spawn_callable(call, first) : value_integer(0));
    return true;
}

static void move_thread(Call *call, const IrType *type G_GNUC_UNUSED, Value self, Value other, bool moves) {
    memory_copy(call->state, self, other, POINTER_BYTES);
    if (moves)
        memory_zero(call->state, other, POINTER_BYTES);
}

/* A jthread and the future of std::async wait when they are destroyed. */
static void destroy_thread(Call *call, const IrType *type, Value self) {
    Value handle = memory_load(call->state, self, POINTER_BYTES, true);
    if (!objects_is(type, "std::thread") && handle.kind == VALUE_POINTER && handle.region->thread)
        join(call, handle);
}

static bool thread_method(Call *call, const IrType *type G_GNUC_UNUSED, const char *name) {
    Value handle = memory_load(call->state, call_self(call), POINTER_BYTES, true);
    if (g_str_equal(name, "joinable")) {
        call->result = evaluate_comparison(call->state, IR_NOT_EQUAL, handle, value_integer(0));
    } else if (IS_ANY_OF(name, "join", "get", "wait", "detach")) {
        Value result = g_str_equal(name, "detach") ? (Value){0} : join(call, handle);
        if (call->callee->result_type && call->callee->result_type->kind != IR_TYPE_REFERENCE)
            call->result = result;
        memory_scramble(call->state, call->result_address, UNKNOWN_SIZE);
        if (!g_str_equal(name, "wait"))
            memory_zero(call->state, call_self(call), POINTER_BYTES);
    } else {
        return false;
    }
    return true;
}

const ClassModel THREAD_MODEL = {
    (const char *const[]){"std::thread", "std::jthread", "std::future", "std::__basic_future", NULL},
    construct_thread,
    move_thread,
    destroy_thread,
    thread_method,
};

static void create_posix_thread(Call *call) {
    Value function = call_value(call, 2);
    Value handle = function.kind == VALUE_FUNCTION ? spawn(call, &(Job){function.function, {call_value(call, 3)}, 1})
                                                   : spawn_unseen(call, 2);
    memory_store(call->state, call_value(call, 0), POINTER_BYTES, handle);
    call->result = value_integer(0);
}

bool threads_model(Call *call) {
    const char *name = call->callee->name;
    if (g_str_equal(name, "pthread_create")) {
        create_posix_thread(call);
    } else if (g_str_equal(name, "pthread_join")) {
        memory_store(call->state, call_value(call, 1), POINTER_BYTES, join(call, call_value(call, 0)));
        call->result = value_integer(0);
    } else if (g_str_equal(name, "std::async") && call->count) {
        const IrType *first = call_type(call, 0);
        bool has_policy = first && first->kind == IR_TYPE_INTEGER && g_str_has_suffix(first->name, "launch");
        if (has_policy && value_constant_or(call->state, call_value(call, 0), 0) == LAUNCH_DEFERRED)
            return false;
        call_return_pointer(call, spawn_callable(call, has_policy));
    } else {
        return false;
    }
    return true;
}
