/* The ends of a process: exit, fork, and the handlers and static destructors that run after main. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/paths/invoke.h"
#include "analyzer/engine/paths/lifetime.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/streams.h"

typedef struct ExitHandler {
    Value what;
    const IrType *type;
    Site site;
    bool may_outlive_runtime;
    const struct ExitHandler *next;
} ExitHandler;

static bool is_before_main(const State *state) {
    return context_root(current_site(state).context)->function->is_implicit;
}

/* Handlers run last to first, and the runtime adds its own when it starts. The order of globals in different files is
 * the linker's, so they are never safe. */
void process_at_exit(State *state, Value what, const IrType *type) {
    Process *process = &state->process;
    bool is_early = is_before_main(state) || (!process->initialized && !process->ran_unseen_code);
    process->exit_handlers = ARENA_NEW(&state->engine->arena, ExitHandler, what, type, current_site(state),
                                       is_early && state->engine->root_kind == ROOT_MAIN, process->exit_handlers);
}

static void run_handler(Call *call, const ExitHandler *handler) {
    Lockstep *lockstep = call->state->engine->lockstep;
    Site site = lockstep->site;
    lockstep->site = handler->site;
    call->state->process.teardown = handler->may_outlive_runtime ? handler->site : (Site){0};
    if (handler->type)
        objects_destroy(call, handler->type, handler->what);
    else if (handler->what.kind == VALUE_FUNCTION)
        invoke_from(call, handler->what.function, NULL, 0, (Value){0});
    call->state->process.teardown = (Site){0};
    lockstep->site = site;
}

void process_end(Call *call) {
    Process *process = &call->state->process;
    const ExitHandler *handler = process->exit_handlers;
    process->exit_handlers = NULL;
    streams_wait_for_all(call->state);
    for (; handler && !call->ends_path && !call->state->failing; handler = handler->next)
        run_handler(call, handler);
    lifetime_note_held(call->state);
}

static bool is_child(const State *state) {
    return state->process.child.sum && facts_decide(state, IR_EQUAL, state->process.child) == TRUTH_YES;
}

/* Only a program that leaves with success has done all that it meant to. */
static void leave(Call *call) {
    State *state = call->state;
    if (value_constant_or(state, call_value(call, 0), 0) == 0 && !state->failing && !is_child(state)) {
        if (state->engine->root_kind == ROOT_MAIN)
            process_end(call);
        lifetime_confirm(state);
    }
    call->ends_path = true;
}

bool process_model(Call *call) {
    State *state = call->state;
    const char *name = call->callee->name;
    if (IS_ANY_OF(name, "exit", "std::exit")) {
        leave(call);
    } else if (IS_ANY_OF(name, "atexit", "std::atexit")) {
        process_at_exit(state, call_value(call, 0), NULL);
        call->result = value_integer(0);
    } else if (IS_ANY_OF(name, "execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe")) {
        call->ends_path = true;
    } else if (g_str_equal(name, "fork") && call->count == 0) {
        call->result = unknown_value(state->engine, NULL);
        state->process.child = call->result.term;
        state->process.forked = state->process.initialized ? current_site(state) : (Site){0};
    } else {
        return false;
    }
    return true;
}
