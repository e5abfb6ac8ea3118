#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/summaries/call_graph.h"

static bool lives_elsewhere(const State *state, Value pointer, Term device) {
    Region *region = value_region(pointer);
    if (!region || region->kind != REGION_CUDA || region->space != SPACE_DEVICE)
        return false;
    Traits traits = state_traits(state, region);
    return traits.life == LIFE_LIVE && facts_compare(state, traits.device, IR_NOT_EQUAL, device) == TRUTH_YES;
}

/* A launch into the wrong device's stream never runs. */
static bool is_in_foreign_stream(const State *state, const Launch *launch) {
    Region *stream = launch ? value_region(launch->stream.value) : NULL;
    return stream && stream->kind == REGION_STREAM &&
           facts_compare(state, state_traits(state, stream).device, IR_NOT_EQUAL, state->thread.device) == TRUTH_YES;
}

static bool check_device_access(const DeviceAccess *access) {
    State *state = access->call->state;
    const HostThread *thread = &state->thread;
    Value pointer = access->pointer.value;
    /* A library works on the device of its handle, and a pool has access rights of its own. */
    if (!access->launch || !access_is_likely(access) || !lives_elsewhere(state, pointer, thread->device) ||
        thread_never_selected(thread) || is_in_foreign_stream(state, access->launch) ||
        (pointer.region->api && pointer.region->api->flags & API_ASYNC))
        return false;
    Term home = state_traits(state, pointer.region).device;
    if (devices_are_peers(state, thread->device, home))
        return false;
    Claim misplaced = {.rule = RULE_WRONG_DEVICE_PTR,
                       .subject = pointer.region,
                       .only_if_certain = state->engine->graph.effects & EFFECT_ENABLES_PEER};
    Finding *finding =
        claim(state, misplaced, "%s runs on %s, but %s points to memory of %s, and peer access is not enabled that way",
              describe_user(access), describe_device(state, thread->device), describe_accessed(access),
              describe_device(state, home));
    note_origin(finding, pointer.region);
    note_selection(finding, state);
    return true;
}

static bool check_end(const Call *call, const TransferEnd *end) {
    State *state = call->state;
    if (!end->device.is_present || end->device.value.kind != VALUE_NUMBER ||
        !lives_elsewhere(state, end->pointer.value, end->device.value.term))
        return false;
    Region *region = end->pointer.value.region;
    note_origin(claim(state, (Claim){.rule = RULE_WRONG_DEVICE_PTR}, "%s is told that %s is on %s, but it is on %s",
                      describe_call(call), describe_pointer(state, end->pointer),
                      describe_device(state, end->device.value.term),
                      describe_device(state, state_traits(state, region).device)),
                region);
    return true;
}

static bool check_transfer(const Transfer *transfer) {
    return check_end(transfer->call, &transfer->to) || check_end(transfer->call, &transfer->from);
}

const Check wrong_device_ptr = {.device_access = check_device_access, .transfer = check_transfer};
