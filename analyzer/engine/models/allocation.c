/* Memory, registrations, streams and events being made and released. */
#include "analyzer/engine/events/claims.h"
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/paths/outcomes.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

enum { STREAM_NON_BLOCKING = 1, PITCH_ALIGNMENT = 256 };

Region *allocation_resource(Call *call, RegionKind kind, MemorySpace space, const char *maker, Value size) {
    State *state = call->state;
    Region *region = shared_region(state->engine, kind, space, maker);
    region->api = call->api;
    state_edit(state, region)->traits = (Traits){
        .size = size,
        .device = state->thread.device,
        .before_selection = !state->thread.selected.location && !state->thread.unseen_selection,
        .escaped = state->process.capture.location && call_has(call, API_ASYNC), /* the graph owns it */
    };
    /* Stream-ordered memory is on its stream's device, and a pool's may be anywhere. */
    if (call_has(call, API_ASYNC) && !value_is_constant(call_argument(call, ARG_STREAM).value)) {
        Region *stream = value_region(call_argument(call, ARG_STREAM).value);
        Traits *traits = &state_edit(state, region)->traits;
        traits->device =
            stream && stream->kind == REGION_STREAM ? state_traits(state, stream).device : unknown_term(state->engine);
        traits->before_selection = false;
    }
    state->engine->ownership_changes++;
    return region;
}

Value heap_allocate(State *state, Value size, const char *maker) {
    Region *region = shared_region(state->engine, REGION_HEAP, SPACE_HOST, maker);
    memory_reset(state, region, (Value){0});
    state_edit(state, region)->traits = (Traits){.size = size.kind == VALUE_NUMBER ? size : (Value){0}};
    return value_pointer(region);
}

Value heap_new(State *state, const IrType *element, Value count, const char *maker) {
    Value pointer =
        heap_allocate(state, evaluate_product(state, count, evaluate_sizeof(state->engine, element)), maker);
    pointer.region->type = element;
    return pointer;
}

Value allocation_bytes(const Call *call) {
    Argument bytes = call_argument(call, ARG_BYTES);
    Argument elements = call_argument(call, ARG_ELEMENTS);
    Value size = bytes.is_present ? bytes.value : (Value){0};
    if (elements.is_present) {
        int each = call->api->parameters[api_position(call->api, ARG_ELEMENTS)].size;
        Value scale = value_derived(call->state->engine, value_integer(each), (Derivation){.involves_sizeof = true});
        size = each || bytes.is_present ? evaluate_product(call->state, elements.value, each ? scale : size) : size;
    }
    return size.kind == VALUE_NUMBER ? size : (Value){0};
}

static Value pitched_size(Call *call, Value width) {
    State *state = call->state;
    Value pitch = unknown_value(state->engine, NULL);
    int64_t least = CLAMP(value_constant_or(state, width, 1), 1, INT32_MAX);
    facts_bound(state, pitch.term,
                (Range){(least + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT, INT64_MAX});
    pitch = value_derived(state->engine, pitch, (Derivation){.involves_sizeof = true});
    cuda_give(call, call_argument(call, ARG_OUT_PITCH), sizeof(uint64_t), pitch);
    Value slice = evaluate_product(state, pitch, call_argument(call, ARG_HEIGHT).value);
    Argument depth = call_argument(call, ARG_DEPTH);
    return depth.is_present ? evaluate_product(state, slice, depth.value) : slice;
}

static bool has_flag(const Call *call, int64_t flag, bool if_unknown) {
    return value_constant_or(call->state, call_argument(call, ARG_FLAGS).value, if_unknown ? flag : 0) & flag;
}

void allocation_hand_out(Call *call, Argument out, int64_t size, Region *region) {
    if (!out.is_present) {
        call->result = value_pointer(region);
        return;
    }
    const char *text = out.operand->text;
    if (text && !region->name)
        region->name = text[0] == '&' ? text + 1 : NULL;
    cuda_give(call, out, size, value_pointer(region));
    Status *status = call->api->family == API_LIBC ? NULL : cuda_status(call);
    if (status) {
        status->made = region;
        status->made_at = out.value;
        region->status = status;
    }
}

static Region *allocate_on_host(Call *call, Value size) {
    Region *region = heap_allocate(call->state, size, call->api->name).region;
    if (call_has(call, API_ZEROES))
        memory_reset(call->state, region, value_integer(0));
    else if (call->api->family != API_LIBC || call_argument(call, ARG_HOST_READ).is_present)
        memory_scramble(call->state, value_pointer(region), UNKNOWN_SIZE);
    return region;
}

void allocation_make_pool(Call *call) {
    State *state = call->state;
    Argument type = call_argument(call, ARG_ALLOCATION_TYPE), location = call_argument(call, ARG_LOCATION_TYPE);
    MemorySpace space = type.is_present ? api_pool_space(value_constant_or(state, type.value, 0),
                                                         value_constant_or(state, location.value, 0))
                                        : SPACE_DEVICE;
    Value pool = value_pointer(shared_region(state->engine, REGION_HEAP, SPACE_UNKNOWN, call->api->name));
    pool.region->pool_space = space;
    cuda_give(call, call_argument_at(call, 0), POINTER_BYTES, pool);
}

static MemorySpace allocated_space(const Call *call) {
    Argument pool = call_argument(call, ARG_POOL);
    if (!pool.is_present)
        return call->api->space;
    return pool.value.kind == VALUE_POINTER ? pool.value.region->pool_space : SPACE_UNKNOWN;
}

void allocation_make(Call *call) {
    Argument out = call_argument(call, ARG_OUT_POINTER);
    Value size = allocation_bytes(call);
    status_note_recovery(call);
    if (call->api->space == SPACE_HOST) {
        allocation_hand_out(call, out, POINTER_BYTES, allocate_on_host(call, size));
        return;
    }
    if (api_locate(call->api, ARG_OUT_PITCH).field)
        memory_scramble(call->state, out.value, (int64_t)api_layout(LAYOUT_PITCHED_RESULT)->size);
    if (call_argument(call, ARG_OUT_PITCH).is_present)
        size = pitched_size(call, size);
    Region *region = allocation_resource(call, REGION_CUDA, allocated_space(call), call->api->name,
                                         call->api->space == SPACE_ARRAY ? (Value){0} : size);
    const IrType *pointer = argument_element(out);
    region->type = type_is_address(pointer) ? pointer->element : NULL;
    region->is_mapped =
        region->space == SPACE_PINNED && (call_has(call, API_ASYNC) || has_flag(call, HOST_MAPPED, true));
    allocation_hand_out(call, out, POINTER_BYTES, region);
}

static void end_life(State *state, Region *region, const char *releaser) {
    Traits *traits = &state_edit(state, region)->traits;
    traits->life = LIFE_RELEASED;
    traits->released = current_site(state);
    traits->releaser = releaser;
    raise_life_end(&(LifeEnd){state, region, false});
    if (state_find(state, region)->count || region_is_resource(region) || traits->registered.location)
        state->engine->ownership_changes++;
    if (traits->escaped)
        memory_escape(state, value_pointer(region), ESCAPE_KEPT);
    memory_reset(state, region, unknown_contents(state->engine));
}

/* Whether releasing `pointer` certainly ends the life of its region. */
static bool is_whole_and_live(State *state, Value pointer) {
    Region *region = pointer.region;
    Life life = state_traits(state, region).life;
    /* A check macro may repeat a failed release to print its status, and that fails too. */
    if (life == LIFE_UNCERTAIN && state->failing)
        return false;
    if (life == LIFE_FAILED || life == LIFE_RELEASED || !term_is(facts_simplify(state, pointer.term), 0))
        return false;
    if (region->kind == REGION_UNKNOWN)
        return facts_decide(state, IR_EQUAL, value_term(state, pointer)) != TRUTH_YES;
    return region->kind == REGION_HEAP || region_is_resource(region);
}

void allocation_release(Call *call, Argument pointer, const char *releaser, MemorySpace space) {
    State *state = call->state;
    bool is_misused = raise_release(&(Release){call, pointer, releaser, space});
    Region *region = value_region(pointer.value);
    if (!region) {
        claims_abstain(state);
        return;
    }
    if (!is_misused && is_whole_and_live(state, pointer.value))
        end_life(state, region, releaser);
    else if (region_is_resource(region) && state_traits(state, region).life == LIFE_LIVE)
        state_edit(state, region)->traits.life = LIFE_UNCERTAIN;
}

void allocation_free(Call *call) {
    allocation_release(call, call_argument(call, ARG_POINTER), call->api->name, call->api->space);
    if (call_has(call, API_ASYNC))
        streams_enqueue(call->state, call_argument(call, ARG_STREAM).value);
    else if (call->api->space != SPACE_HOST && call->api->family != API_LIBRARY)
        streams_wait_for_all(call->state);
}

void heap_delete(Call *call, Argument pointer) {
    allocation_release(call, pointer, "delete", SPACE_HOST);
}

void allocation_reallocate(Call *call) {
    Argument old = call_argument(call, ARG_POINTER);
    raise_release(&(Release){call, old, call->api->name, SPACE_HOST});
    memory_escape(call->state, old.value, ESCAPE_KEPT);
    call->result = heap_allocate(call->state, allocation_bytes(call), call->api->name);
    memory_scramble(call->state, call->result, UNKNOWN_SIZE);
}

void allocation_register(Call *call) {
    State *state = call->state;
    Region *region = value_region(call_argument(call, ARG_POINTER).value);
    status_note_recovery(call);
    if (!region || region->kind == REGION_UNKNOWN) {
        state->process.unknown_registered = true;
        return;
    }
    state_edit(state, region)->traits.registered = current_site(state);
    region->is_mapped = region->is_mapped || has_flag(call, HOST_MAPPED, true);
    state->engine->ownership_changes++;
    Status *status = cuda_status(call);
    if (status)
        status->made = region;
}

void allocation_unregister(Call *call) {
    State *state = call->state;
    Region *region = value_region(call_argument(call, ARG_POINTER).value);
    streams_wait_for_all(state);
    if (!region)
        return;
    /* Parts of it may have been registered one by one. */
    Traits *traits = &state_edit(state, region)->traits;
    traits->registered = traits->used_as_device = (Site){0};
    raise_life_end(&(LifeEnd){state, region, true});
    if (!term_is(call_argument(call, ARG_POINTER).value.term, 0) && traits->life == LIFE_LIVE)
        traits->life = LIFE_UNCERTAIN;
}

void allocation_make_handle(Call *call, RegionKind kind) {
    Region *region = allocation_resource(call, kind, SPACE_UNKNOWN, call->api->name, (Value){0});
    state_edit(call->state, region)->traits.non_blocking =
        kind == REGION_STREAM && has_flag(call, STREAM_NON_BLOCKING, false);
    allocation_hand_out(call, call_argument(call, kind == REGION_STREAM ? ARG_OUT_STREAM : ARG_OUT_EVENT),
                        POINTER_BYTES, region);
}

void allocation_destroy_handle(Call *call, Value handle) {
    if (handle.kind == VALUE_POINTER && is_whole_and_live(call->state, handle))
        end_life(call->state, handle.region, call->api->name);
}

void allocation_reset_device(Call *call) {
    State *state = call->state;
    streams_wait_for_all(state);
    state->process.peers = 0;
    state->thread.failure = NULL;
    state->thread.failure_tolerated = false;
    for (uint32_t i = 0; i < state->object_count; i++) {
        Region *region = state->objects[i]->region;
        Traits traits = state->objects[i]->traits;
        if (traits.life != LIFE_LIVE || !(region_is_resource(region) || traits.registered.location) ||
            (region->api && api_survives_reset(region->api)))
            continue;
        Truth is_here = region_is_resource(region) && region->kind != REGION_HANDLE && call->api->family == API_RUNTIME
                            ? facts_compare(state, traits.device, IR_EQUAL, state->thread.device)
                            : TRUTH_UNKNOWN;
        if (is_here == TRUTH_YES)
            end_life(state, region, call->api->name);
        else if (is_here == TRUTH_UNKNOWN)
            state_edit(state, region)->traits.life = LIFE_UNCERTAIN;
    }
}
