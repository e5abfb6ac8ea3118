#include "analyzer/engine/paths/outcomes.h"

#include "analyzer/engine/events/events.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

enum { STATUS_NOT_READY = 600 };

static StatusUse *use_here(const Call *call, const char *callee, bool is_runtime) {
    Engine *engine = call->state->engine;
    Site site = current_site(call->state);
    StatusUse *use = g_hash_table_lookup(engine->status_uses, &site);
    if (!use) {
        use = ARENA_NEW(&engine->arena, StatusUse, .site = site, .instruction = call->instruction, .api = call->api,
                        .callee = callee, .is_runtime = is_runtime, .is_read = call->instruction->flags & IR_VOIDED);
        g_hash_table_add(engine->status_uses, use);
        g_ptr_array_add(engine->status_use_order, use);
    }
    return use;
}

static void leave_for_last_error(State *state, StatusUse *use) {
    if (!use->is_covered)
        state->thread.unchecked = path_list_add(&state->engine->arena, state->thread.unchecked, use);
}

Status *status_begin(Call *call, bool is_runtime) {
    Engine *engine = call->state->engine;
    if (!call->operands)
        return NULL;
    Status *status = engine->lockstep->status;
    if (!status) {
        Symbol *symbol = symbol_new(&engine->terms, SYMBOL_FREE);
        status = engine->lockstep->status =
            ARENA_NEW(&engine->arena, Status, .use = use_here(call, call_name(call), is_runtime), .symbol = symbol);
        symbol->status = status;
        symbol->from_status = true;
    }
    if (is_runtime)
        leave_for_last_error(call->state, status->use);
    call->result = value_number(term_of_symbol(&engine->terms, status->symbol));
    return status;
}

void status_begin_launch(Call *call, const char *kernel) {
    State *state = call->state;
    leave_for_last_error(state, use_here(call, kernel, true));
    const Status *failure = state->thread.failure;
    /* A program that forgets the buffer that it did not get, and carries on, has tolerated the failure. */
    if (failure && failure->made && !failure->use->instruction->macro && failure->made_at.kind == VALUE_POINTER &&
        value_is_null(memory_load(state, failure->made_at, POINTER_BYTES, true)))
        state->thread.failure_tolerated = true;
    state->thread.launched_since_failure = failure != NULL;
}

void status_take_last_error(Call *call, bool clears) {
    HostThread *thread = &call->state->thread;
    Status *status = status_begin(call, false);
    if (status) {
        status->covers = path_list_join(&call->state->engine->arena, status->covers, thread->unchecked);
        status->covers_from = thread->unchecked_from;
    }
    if (clears) {
        thread->unchecked_from = call->state->engine->region_count;
        thread->cleared_before = call->state->engine->terms.symbols->len;
        thread->unchecked = NULL;
        thread->failure = NULL;
        thread->failure_tolerated = thread->launched_since_failure = false;
    }
}

static bool is_tried_on_purpose(const State *state, const Status *status, Term value) {
    const StatusUse *use = status->use;
    const ApiFunction *api = use->api;
    if (use->instruction->macro || !api || api->action == API_COUNT_DEVICES || api->flags & API_RELEASE)
        return false;
    return api->action == API_REGISTER || api->action == API_SET_FUNCTION_ATTRIBUTE ||
           (api->action == API_OTHER && !(api->flags & (API_ASYNC | API_NO_CONTEXT))) ||
           api->action == API_ENABLE_PEER || !facts_simplify(state, value).sum;
}

static bool is_expected(const State *state, const Status *status, Term value) {
    const ApiFunction *api = status->use->api;
    return api &&
           (api->action == API_ENABLE_PEER || api->action == API_DISABLE_PEER || api->action == API_UNREGISTER ||
            api->action == API_REGISTER) &&
           !facts_simplify(state, value).sum;
}

/* The last error may be that of any allocation whose own status was not looked at. */
static void unsettle_allocations(State *state, uint32_t first_region) {
    for (uint32_t i = 0; i < state->object_count; i++) {
        Region *region = state->objects[i]->region;
        if (region->id >= first_region && region->status && !region->status->use->is_read &&
            state->objects[i]->traits.life == LIFE_LIVE)
            state_edit(state, region)->traits.life = LIFE_UNCERTAIN;
    }
}

/* What a failed call should have released may still exist. */
static void unsettle_release(State *state, Site call) {
    for (uint32_t i = 0; i < state->object_count; i++) {
        const Traits *traits = &state->objects[i]->traits;
        if (traits->life == LIFE_RELEASED && traits->released.location == call.location &&
            traits->released.context == call.context)
            state_edit(state, state->objects[i]->region)->traits.life = LIFE_UNCERTAIN;
    }
}

static void fail(State *state, const Status *status, Term value) {
    const ApiFunction *api = status->use->api;
    if (api && (api->action == API_GET_LAST_ERROR || api->action == API_PEEK_LAST_ERROR))
        unsettle_allocations(state, status->covers_from);
    if (api && api->flags & API_RELEASE)
        unsettle_release(state, status->use->site);
    if (status->made && state_find(state, status->made)) {
        Traits *traits = &state_edit(state, status->made)->traits;
        if (api && api->action == API_REGISTER)
            traits->registered = (Site){0};
        else
            traits->life = LIFE_FAILED;
    }
    if (state->thread.failure != status)
        state->failing = true;
    if (!status->use->is_runtime || status->symbol->id < state->thread.cleared_before ||
        (state->thread.failure_tolerated && state->thread.failure != status))
        return;
    state->thread.failure = status;
    state->thread.failure_expected = is_expected(state, status, value);
    state->thread.failure_tolerated =
        state->thread.failure_tolerated || state->thread.failure_expected || is_tried_on_purpose(state, status, value);
}

static void apply_outcome(Status *status, void *data) {
    State *state = data;
    Term value = term_of_symbol(&state->engine->terms, status->symbol);
    if (status->queried.kind != VALUE_UNDEFINED) {
        if (facts_compare(state, value, IR_EQUAL, term_constant(STATUS_NOT_READY)) == TRUTH_NO)
            streams_wait_for(state, status->queried);
    } else if (facts_decide(state, IR_NOT_EQUAL, value) == TRUTH_YES) {
        fail(state, status, value);
    } else if (status->verdict.sum && status->made && state_find(state, status->made) &&
               facts_decide(state, IR_EQUAL, status->verdict) == TRUTH_YES) {
        state_edit(state, status->made)->traits.life = LIFE_UNCERTAIN;
    }
}

void status_after_branch(State *state, Term condition) {
    status_visit(state->engine, condition, apply_outcome, state, 0);
}

void status_returned(State *state, const IrInstruction *call, const Context *callee) {
    const Symbol *symbol =
        state->result.kind == VALUE_NUMBER ? term_symbol(&state->engine->terms, state->result.term) : NULL;
    if (!symbol || !symbol->from_status)
        return;
    if (!symbol->status || call->flags & IR_VOIDED) {
        status_mark_seen(state->engine, state->result.term);
        return;
    }
    StatusUse *use = symbol->status->use;
    for (const Context *context = use->site.context; context; context = context->caller) {
        if (context == callee) {
            use->returned_at = (Site){callee->call, callee->caller};
            use->returning_call = call;
            use->returning_callee = callee->function->name;
        }
    }
}

void status_note_recovery(const Call *call) {
    State *state = call->state;
    const Status *failure = state->thread.failure;
    bool can_be_retried =
        failure && (failure->made || (failure->use->api && failure->use->api->action == API_SET_DEVICE));
    if (!can_be_retried || state->threw)
        return;
    const GPtrArray *states = state->engine->lockstep->states;
    for (guint i = 0; i < states->len; i++) {
        const State *other = g_ptr_array_index(states, i);
        if (!other->thread.failure && !other->skipped_loop)
            return;
    }
    state->thread.failure_tolerated = true;
    state->failing = false;
}

void status_end_root(Engine *engine) {
    for (guint i = 0; i < engine->status_use_order->len; i++)
        raise_status_fate(&(StatusFate){engine, g_ptr_array_index(engine->status_use_order, i)});
}
