/* The part of use-after-free that concerns graphs: a captured copy or kernel uses its memory again at every launch. */
#include "analyzer/checks/common/describe.h"

extern const Check graph_memory;

typedef struct {
    Region *region;
    Site use;
    Site maker; /* of the graph that holds it, and then of that graph's instance; no site during the capture */
    Site released;
    const Decision *decisions; /* of the path that released it */
} Captured;

static GArray *captured_of(const Engine *engine) {
    GArray **captured = check_data(engine, &graph_memory);
    return *captured ? *captured : (*captured = g_array_new(false, false, sizeof(Captured)));
}

#define FOR_EACH_CAPTURED(item, state)                                                                                 \
    for (Captured *item = (Captured *)captured_of((state)->engine)->data,                                              \
                  *end = item ? item + captured_of((state)->engine)->len : NULL;                                       \
         item < end; item++)

static void note_use(const State *state, Value stream, Value pointer) {
    Region *region = value_region(pointer);
    bool is_the_graphs =
        region && region->id >= state->process.capture_first_region && region->api && region->api->flags & API_ASYNC;
    if (state->process.capture.location && value_equal(stream, state->process.capture_stream) && region &&
        !is_the_graphs && region->kind != REGION_UNKNOWN)
        g_array_append_vals(captured_of(state->engine), &(Captured){.region = region, .use = current_site(state)}, 1);
}

static bool note_transfer(const Transfer *transfer) {
    Value stream = call_argument(transfer->call, ARG_STREAM).value;
    note_use(transfer->call->state, stream, transfer->from.pointer.value);
    note_use(transfer->call->state, stream, transfer->to.pointer.value);
    return false;
}

static bool note_device_access(const DeviceAccess *access) {
    if (access->launch && access_is_certain(access))
        note_use(access->call->state, access->launch->stream.value, access->pointer.value);
    return false;
}

static bool note_life_end(const LifeEnd *life) {
    FOR_EACH_CAPTURED(item, life->state) {
        if (item->region == life->region && !life->is_registration) {
            item->released = current_site(life->state);
            item->decisions = life->state->decisions;
        }
    }
    return false;
}

static bool was_made_at(Value handle, Site site) {
    return value_is_handle(handle) && handle.region->origin.location == site.location &&
           handle.region->origin.context == site.context;
}

static bool has_returned(const State *state, const Region *variable) {
    return variable->kind == REGION_LOCAL && !context_is_within(current_site(state).context, variable->origin.context);
}

static void check_launch_of(const Call *call, const Captured *item) {
    State *state = call->state;
    bool is_released = item->released.location && decisions_follow(state->decisions, item->decisions);
    if (!is_released && !has_returned(state, item->region))
        return;
    Finding *finding = claim(state, (Claim){.rule = RULE_USE_AFTER_FREE, .subject = item->region},
                             "the graph uses %s that is gone by now",
                             item->region->kind == REGION_LOCAL ? "a local variable" : describe_resource(item->region));
    finding_note_at(finding, item->use, "it was captured here");
    finding_note_at(finding, item->released, "released here");
    finding_set_help(finding, "keep the memory for as long as the graph is launched, or capture the graph again");
}

static bool check_call(const Call *call) {
    State *state = call->state;
    if (!call->api)
        return false;
    /* A graph's later life in a loop, or after an update, is not followed. */
    if (call_has(call, API_EDITS_GRAPH) || call_is(call, API_BEGIN_CAPTURE))
        g_array_set_size(captured_of(state->engine), 0);
    FOR_EACH_CAPTURED(item, state) {
        if (call_is(call, API_END_CAPTURE)
                ? !item->maker.location
                : call_is(call, API_INSTANTIATE) && was_made_at(call_value(call, 1), item->maker))
            item->maker = current_site(state);
        else if (call_is(call, API_LAUNCH_GRAPH) && was_made_at(call_value(call, 0), item->maker))
            check_launch_of(call, item);
    }
    return false;
}

static void end_root(Engine *engine) {
    g_clear_pointer((GArray **)check_data(engine, &graph_memory), g_array_unref);
}

const Check graph_memory = {.data_size = sizeof(GArray *),
                            .end_root = end_root,
                            .call = check_call,
                            .transfer = note_transfer,
                            .device_access = note_device_access,
                            .life_end = note_life_end};
