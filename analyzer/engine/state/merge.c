/* Decides which states to merge; join.c does the merging. */
#include "analyzer/engine/state/merge.h"

#include "analyzer/engine/state/join.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/run.h"

/* A distance counts differing flags, and differing resources with a weight that outnumbers them. */
enum { FLAG = 1, RESOURCE = 1 << 10, FAR = 1 << 16 };

typedef struct {
    guint flag_variants;
    guint resource_variants;
    guint unusual_variants;
} Limits;

static Limits limits_of(const Engine *engine) {
    switch (run_pressure(engine)) {
    case PRESSURE_NONE: return (Limits){4, 8, 6};
    case PRESSURE_SOME: return (Limits){1, 3, 1};
    default: return (Limits){1, 1, 1};
    }
}

static bool is_tracked(Value value) {
    const Region *region = value_region(value);
    return value.kind == VALUE_FUNCTION ||
           (region && (region->kind != REGION_LITERAL && region->space != SPACE_UNKNOWN)) ||
           (region && region_is_resource(region));
}

static bool is_flag(const Engine *engine, Value value) {
    if (value.kind != VALUE_NUMBER)
        return value.kind == VALUE_POINTER && value.region->kind == REGION_LITERAL;
    const Symbol *symbol = term_symbol(&engine->terms, value.term);
    return !value.term.sum || (symbol && (symbol->kind == SYMBOL_COMPARISON || symbol->from_status));
}

static guint value_distance(const Engine *engine, Value a, Value b) {
    if (value_equal(a, b) || (a.kind == VALUE_POINTER && value_region(b) == a.region))
        return 0;
    if (is_tracked(a) || is_tracked(b))
        return RESOURCE;
    if ((value_is_null(a) && b.kind == VALUE_POINTER) || (value_is_null(b) && a.kind == VALUE_POINTER))
        return FLAG;
    return is_flag(engine, a) && is_flag(engine, b) ? FLAG : 0;
}

static Value bound_at(const Object *object, const Binding *binding, uint32_t *cursor) {
    const Binding *bindings = object->bindings;
    while (*cursor < object->count && bindings[*cursor].offset.constant < binding->offset.constant)
        ++*cursor;
    bool is_bound = *cursor < object->count && term_equal(bindings[*cursor].offset, binding->offset);
    return is_bound ? bindings[*cursor].value : object->fill;
}

static guint contents_distance(const Engine *engine, const Object *from, const Object *to) {
    guint distance = 0;
    uint32_t cursor = 0;
    for (uint32_t i = 0; i < from->count && !from->bindings[i].offset.sum; i++)
        distance += value_distance(engine, from->bindings[i].value, bound_at(to, &from->bindings[i], &cursor));
    return distance;
}

static guint object_distance(Engine *engine, const Object *a, const Object *b) {
    if (!a || !b) {
        const Object *only = a ? a : b;
        if (region_is_resource(only->region))
            return only->traits.life == LIFE_LIVE && !only->traits.escaped ? RESOURCE : 0;
        Object untouched = object_untouched(engine, only->region);
        return (only->traits.life == LIFE_RELEASED ? RESOURCE : 0) + contents_distance(engine, only, &untouched);
    }
    bool released_differs = (a->traits.life == LIFE_RELEASED) != (b->traits.life == LIFE_RELEASED);
    bool traits_differ = released_differs || !a->traits.registered.location != !b->traits.registered.location ||
                         (region_is_resource(a->region) && !term_equal(a->traits.device, b->traits.device));
    guint there = contents_distance(engine, a, b);
    guint back = contents_distance(engine, b, a);
    return (traits_differ ? RESOURCE : 0) + MAX(there, back);
}

static bool cuda_state_differs(const State *a, const State *b) {
    return !term_equal(a->thread.device, b->thread.device) ||
           !a->thread.selected.location != !b->thread.selected.location ||
           a->thread.failure_tolerated != b->thread.failure_tolerated || a->process.peers != b->process.peers ||
           a->process.raised_shared_limit != b->process.raised_shared_limit ||
           a->process.capture.location != b->process.capture.location ||
           !a->process.forked.location != !b->process.forked.location || !work_equal(a->process.work, b->process.work);
}

static guint state_distance(const State *a, const State *b) {
    Engine *engine = a->engine;
    engine->steps += 1 + a->object_count / OBJECTS_PER_STEP;
    guint distance = (cuda_state_differs(a, b) ? RESOURCE : 0) + value_distance(engine, a->result, b->result);
    for (uint32_t i = 0; i < a->temp_count; i++)
        distance += value_distance(engine, a->temps[i], b->temps[i]);
    const Object *x = NULL;
    const Object *y = NULL;
    for (ObjectPairs pairs = {a, b, 0, 0}; distance < FAR && next_differing_objects(&pairs, &x, &y); engine->steps++)
        distance += object_distance(engine, x, y);
    return distance;
}

static bool is_unusual(const State *state) {
    return state->failing || state->skipped_loop;
}

static State *state_at(const GPtrArray *states, guint index) {
    return g_ptr_array_index(states, index);
}

void state_pass_on_statuses(const State *state, State *heir) {
    heir->thread.unchecked = path_list_join(&state->engine->arena, heir->thread.unchecked, state->thread.unchecked);
    if (state->thread.failure_tolerated && state->thread.failure_expected && !state->threw && !heir->thread.failure) {
        heir->thread.failure = state->thread.failure;
        heir->thread.failure_tolerated = heir->thread.failure_expected = true;
        heir->thread.launched_since_failure = state->thread.launched_since_failure;
    }
}

static void drop_for(State *state, State *heir) {
    state_pass_on_statuses(state, heir);
    state_free(state);
}

/* A failure after which the program carries on as if nothing had happened tells nothing new. */
static void absorb(GPtrArray *states, guint index, State *state) {
    State *resident = state_at(states, index);
    if (resident->failing == state->failing) {
        state_join(resident, state);
        state_free(state);
    } else if (resident->failing) {
        g_ptr_array_index(states, index) = state;
        drop_for(resident, state);
    } else {
        drop_for(state, resident);
    }
}

static guint nearest(const GPtrArray *states, const State *state, bool among_all, guint *distance) {
    guint best = 0;
    *distance = G_MAXUINT;
    for (guint i = 0; i < states->len && *distance > 0; i++) {
        const State *other = state_at(states, i);
        guint apart = state_distance(other, state);
        bool is_peer = among_all || (other->failing == state->failing && is_unusual(other) == is_unusual(state));
        bool is_close = apart == 0 || (apart < RESOURCE && other->failing == state->failing &&
                                       (other->skipped_loop || state->skipped_loop));
        if (is_close || (is_peer && apart < *distance)) {
            *distance = is_close ? 0 : apart;
            best = i;
        }
    }
    return best;
}

static guint count_peers(const GPtrArray *states, const State *state) {
    guint count = 0;
    for (guint i = 0; i < states->len; i++)
        count += is_unusual(state_at(states, i)) == is_unusual(state);
    return count;
}

void states_add(GPtrArray *states, State *state) {
    guint distance = 0;
    guint index = nearest(states, state, false, &distance);
    guint peers = count_peers(states, state);
    Limits limits = limits_of(state->engine);
    guint limit = distance < RESOURCE ? limits.flag_variants : limits.resource_variants;
    if (distance == 0) {
        absorb(states, index, state);
    } else if (is_unusual(state) && peers >= limits.unusual_variants) {
        drop_for(state, state_at(states, 0));
    } else if (!is_unusual(state) && peers >= limit) {
        bool is_a_count = distance == FLAG && state->engine->open_loops;
        *(is_a_count ? &state->forgot_count : &state->may_be_infeasible) = true;
        absorb(states, index, state);
    } else {
        g_ptr_array_add(states, state);
    }
}

void states_clear(GPtrArray *states) {
    for (guint i = 0; i < states->len; i++)
        state_free(state_at(states, i));
    g_ptr_array_set_size(states, 0);
}

State *states_collapse(GPtrArray *states) {
    while (states->len > 1) {
        State *state = g_ptr_array_steal_index(states, states->len - 1);
        State *resident = state_at(states, 0);
        if (state->skipped_loop == resident->skipped_loop) {
            state->may_be_infeasible = state->may_be_infeasible || state->failing == resident->failing;
            absorb(states, 0, state);
        } else {
            g_ptr_array_index(states, 0) = state->skipped_loop ? resident : state;
            drop_for(state->skipped_loop ? state : resident, state_at(states, 0));
        }
    }
    return states->len ? g_ptr_array_steal_index(states, 0) : NULL;
}

bool states_widen(GPtrArray *states, State *next, uint32_t loop) {
    guint distance = 0;
    State *resident = state_at(states, nearest(states, next, true, &distance));
    for (uint32_t i = 0; i < next->object_count; i++)
        next->objects[i]->region->outlived_widening = true;
    bool changed = (resident->failing || !next->failing) && state_widen(resident, next, loop);
    drop_for(next, resident);
    return changed;
}

GPtrArray *states_fork(const GPtrArray *states) {
    GPtrArray *copies = g_ptr_array_new();
    for (guint i = 0; i < states->len; i++)
        g_ptr_array_add(copies, state_fork(g_ptr_array_index(states, i)));
    return copies;
}
