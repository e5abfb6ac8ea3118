#include "analyzer/engine/paths/lifetime.h"

#include "analyzer/engine/events/events.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"

static bool is_collectable(const Region *region) {
    return region->kind == REGION_HEAP || region_is_resource(region);
}

static void reach(const State *state, Value value, GPtrArray *waiting) {
    Region *region = value_region(value);
    if (!region || !is_collectable(region) || region->mark == state->engine->mark)
        return;
    region->mark = state->engine->mark;
    const Object *object = state_find(state, region);
    if (object)
        g_ptr_array_add(waiting, (gpointer)object);
}

static GPtrArray *unreachable_regions(const State *state) {
    Engine *engine = state->engine;
    engine->mark++;
    engine->steps += state->object_count / OBJECTS_PER_STEP;
    GPtrArray *waiting = g_ptr_array_new();
    for (uint32_t i = 0; i < state->object_count; i++)
        if (!is_collectable(state->objects[i]->region))
            g_ptr_array_add(waiting, state->objects[i]);
    for (uint32_t i = 0; i < state->temp_count; i++)
        reach(state, state->temps[i], waiting);
    reach(state, state->result, waiting);
    while (waiting->len) {
        const Object *object = g_ptr_array_steal_index(waiting, waiting->len - 1);
        for (uint32_t i = 0; i < object->count; i++)
            reach(state, object->bindings[i].value, waiting);
    }
    for (uint32_t i = 0; i < state->object_count; i++) {
        Region *region = state->objects[i]->region;
        if (is_collectable(region) && region->mark != engine->mark)
            g_ptr_array_add(waiting, region);
    }
    return waiting;
}

static void add_loss(State *state, const Object *object, Loss loss) {
    const Traits *traits = &object->traits;
    bool is_owed = traits->registered.location ||
                   (region_is_resource(object->region) && traits->life == LIFE_LIVE && !object->region->has_owner);
    bool is_empty =
        traits->size.kind == VALUE_NUMBER && facts_decide(state, IR_LESS_EQUAL, traits->size.term) == TRUTH_YES;
    if (!is_owed || is_empty || state->engine->is_setting_the_scene || state->retraces_main || traits->escaped ||
        traits->life == LIFE_UNCERTAIN || state->threw || state->skipped_loop)
        return;
    loss.region = object->region;
    loss.registered = traits->registered;
    loss.site = current_site(state);
    loss.decisions = state->decisions;
    loss.is_failing = state->failing;
    loss.may_be_infeasible = state->may_be_infeasible;
    loss.open_loops = state->engine->open_loops;
    loss.engine = state->engine;
    Arena *arena = &state->engine->arena;
    state->losses = path_list_add(arena, state->losses, arena_copy(arena, &loss, sizeof loss));
}

void lifetime_collect(State *state) {
    g_autoptr(GPtrArray) lost = unreachable_regions(state);
    for (guint i = 0; i < lost->len; i++) {
        Region *region = g_ptr_array_index(lost, i);
        if (state_traits(state, region).escaped)
            memory_escape(state, value_pointer(region), ESCAPE_KEPT);
    }
    for (guint i = 0; i < lost->len; i++) {
        const Region *region = g_ptr_array_index(lost, i);
        add_loss(state, state_find(state, region), (Loss){0});
        state_remove(state, region);
    }
}

void lifetime_note_held(State *state) {
    for (uint32_t i = 0; !state->failing && i < state->object_count; i++)
        add_loss(state, state->objects[i], (Loss){.is_held = true});
}

static void confirm_loss(void *loss, void *unused G_GNUC_UNUSED) {
    raise_loss(loss);
}

void lifetime_confirm(State *state) {
    if (!state->threw)
        path_list_drain(state->losses, confirm_loss, NULL);
    state->losses = NULL;
}
