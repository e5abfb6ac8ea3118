#include "analyzer/checks/launches/limits.h"

static bool other_entry_raises_limit(const State *state) {
    const IrFunction *root = context_root(current_site(state).context)->function;
    GHashTableIter all;
    g_hash_table_iter_init(&all, state->engine->graph.functions);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const FunctionInfo *info = value;
        bool is_entry = (info->function->is_public && !info->function->is_inline) || info->function->owner ||
                        info->function->is_implicit || !info->callers->len;
        if (info->effects & EFFECT_RAISES_SHARED_LIMIT && info->function != root && is_entry &&
            (state->engine->root_kind != ROOT_MAIN || !info->is_reached_from_main))
            return true;
    }
    return false;
}

/* A request needs the kernel's address. */
bool shared_limit_may_be_raised(const Launch *launch) {
    const State *state = launch->call->state;
    if (!launch->summary ||
        (state->process.ran_unseen_code && launch->kernel->is_public && state->engine->root_kind == ROOT_MAIN))
        return true;
    return function_info(&state->engine->graph, launch->kernel)->is_called_indirectly &&
           (state->process.raised_shared_limit || state->process.ran_unseen_code || state->engine->root_has_callers ||
            other_entry_raises_limit(state));
}
