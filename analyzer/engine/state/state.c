#include "analyzer/engine/state/state.h"

#include "analyzer/engine/state/run.h"

#include <string.h>

State *state_new(Engine *engine) {
    State *state = g_new0(State, 1);
    state->engine = engine;
    return state;
}

State *state_fork(const State *state) {
    State *copy = g_memdup2(state, sizeof *state);
    copy->objects = g_memdup2(state->objects, state->object_count * sizeof(Object *));
    copy->object_capacity = state->object_count;
    for (uint32_t i = 0; i < state->object_count; i++)
        state->objects[i]->references++;
    copy->facts = g_memdup2(state->facts, state->fact_count * sizeof(Fact));
    copy->temps = g_memdup2(state->temps, state->temp_count * sizeof(Value));
    state->engine->steps += state->object_count / OBJECTS_PER_STEP;
    return copy;
}

static void object_release(Object *object) {
    if (--object->references == 0) {
        g_free(object->bindings);
        g_free(object);
    }
}

void state_free(State *state) {
    for (uint32_t i = 0; i < state->object_count; i++)
        object_release(state->objects[i]);
    g_free(state->objects);
    g_free(state->facts);
    g_free(state->temps);
    g_free(state);
}

void state_become(State *state, State *replacement) {
    State old = *state;
    *state = *replacement;
    *replacement = old;
    state_free(replacement);
}

void state_resize_temps(State *state, uint32_t count) {
    if (count > state->temp_count) {
        state->temps = g_renew(Value, state->temps, count);
        memset(state->temps + state->temp_count, 0, (count - state->temp_count) * sizeof(Value));
    }
    state->temp_count = count;
}

static uint32_t position_of(const State *state, const Region *region) {
    uint32_t low = 0;
    for (uint32_t high = state->object_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (state->objects[middle]->region->id < region->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool holds_at(const State *state, uint32_t at, const Region *region) {
    return at < state->object_count && state->objects[at]->region == region;
}

const Object *state_find(const State *state, const Region *region) {
    uint32_t at = position_of(state, region);
    return holds_at(state, at, region) ? state->objects[at] : NULL;
}

static bool starts_zeroed(const Engine *engine, const Region *region) {
    const IrGlobal *global = region->global;
    return global && global->is_defined && engine->root_kind == ROOT_MAIN && global->space != IR_GLOBAL_DEVICE &&
           !(engine->globals_were_exposed && global_is_exported(global));
}

Object object_untouched(Engine *engine, Region *region) {
    Object object = {.references = 1, .region = region};
    if (starts_zeroed(engine, region))
        object.fill = value_integer(0);
    else
        object.fill = (Value){.kind = VALUE_CONTENTS, .contents = region_address(engine, region)};
    bool is_variable = region->kind == REGION_LOCAL || region->kind == REGION_GLOBAL;
    if (is_variable && region->type && region->type->size > 0)
        object.traits.size = value_integer(region->type->size);
    return object;
}

static void insert_object(State *state, uint32_t at, Region *region) {
    if (state->object_count == state->object_capacity) {
        state->object_capacity = state->object_capacity * 3 / 2 + 16;
        state->objects = g_renew(Object *, state->objects, state->object_capacity);
    }
    memmove(state->objects + at + 1, state->objects + at, (state->object_count++ - at) * sizeof(Object *));
    Object untouched = object_untouched(state->engine, region);
    state->objects[at] = g_memdup2(&untouched, sizeof untouched);
}

Object *state_edit(State *state, Region *region) {
    uint32_t at = position_of(state, region);
    if (!holds_at(state, at, region))
        insert_object(state, at, region);
    Object *object = state->objects[at];
    if (object->references > 1) {
        object->references--;
        object = state->objects[at] = g_memdup2(object, sizeof *object);
        object->references = 1;
        object->bindings = g_memdup2(object->bindings, object->count * sizeof(Binding));
        object->capacity = object->count;
    }
    return object;
}

void state_remove(State *state, const Region *region) {
    uint32_t at = position_of(state, region);
    if (!holds_at(state, at, region))
        return;
    object_release(state->objects[at]);
    memmove(state->objects + at, state->objects + at + 1, (--state->object_count - at) * sizeof(Object *));
}

Traits state_traits(const State *state, Region *region) {
    const Object *object = state_find(state, region);
    return object ? object->traits : object_untouched(state->engine, region).traits;
}

MemorySpace state_space(const State *state, Value pointer) {
    Region *region = value_region(pointer);
    if (!region)
        return SPACE_UNKNOWN;
    const Object *object = state_find(state, region);
    if (object && object->traits.life == LIFE_FAILED)
        return SPACE_UNKNOWN;
    if (region->space != SPACE_HOST)
        return region->space;
    bool has_other_names =
        region->kind == REGION_UNKNOWN || region->kind == REGION_GLOBAL || (object && object->traits.escaped);
    if ((state->process.unknown_registered && has_other_names) || (object && object->traits.life == LIFE_UNCERTAIN))
        return SPACE_UNKNOWN;
    return object && object->traits.registered.location ? SPACE_PINNED : SPACE_HOST;
}

bool decisions_follow(const Decision *decisions, const Decision *earlier) {
    while (decisions && decisions != earlier)
        decisions = decisions->earlier;
    return decisions == earlier;
}
