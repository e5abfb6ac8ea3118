/* A parallel region runs once, as one of its workers with an unknown number. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

typedef struct HostThreadLink {
    HostThread master;
    Term number;
    uint32_t first_region;
    bool has_workers;
    const struct HostThreadLink *outer;
} HostThreadLink;

void openmp_begin(State *state, Value thread_count) {
    Engine *engine = state->engine;
    bool has_workers = value_constant_or(state, thread_count, 0) != 1;
    Term number = has_workers ? unknown_term(engine) : term_constant(0);
    facts_bound(state, number, (Range){0, INT32_MAX});
    state->outside_parallel = ARENA_NEW(&engine->arena, HostThreadLink, state->thread, number, engine->region_count,
                                        has_workers, state->outside_parallel);
    if (!has_workers)
        return;
    /* Workers live on from one region to the next, and keep their devices. */
    bool may_have_selected = state->process.pool_selected || state->process.ran_unseen_code;
    state->thread = (HostThread){.device = may_have_selected ? unknown_term(engine) : term_constant(0),
                                 .spawned = current_site(state),
                                 .unseen_selection = may_have_selected,
                                 .unchecked = state->thread.unchecked};
}

void openmp_end(State *state) {
    const HostThreadLink *link = state->outside_parallel;
    if (!link)
        return;
    state->outside_parallel = link->outer;
    if (!link->has_workers)
        return;
    HostThread worker = state->thread;
    state->thread = link->master;
    state->thread.unchecked = worker.unchecked;
    threads_forget_devices(state, link->first_region);
    if (worker.selected.location) {
        state->process.pool_selected = true;
        state->thread.device = unknown_term(state->engine);
        state->thread.unseen_selection = true;
    }
}

bool openmp_is_master(const State *state) {
    return state->outside_parallel && facts_decide(state, IR_EQUAL, state->outside_parallel->number) == TRUTH_YES;
}

bool openmp_model(Call *call) {
    if (!g_str_has_prefix(call->callee->name, "omp_get_") && !g_str_equal(call->callee->name, "omp_set_num_threads"))
        return false;
    if (g_str_equal(call->callee->name, "omp_get_thread_num") && call->state->outside_parallel)
        call->result = value_number(call->state->outside_parallel->number);
    return true;
}
