#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

static bool is_left_behind(const State *state, Region *region) {
    Traits traits = state_traits(state, region);
    return region_is_resource(region) && traits.before_selection && traits.life == LIFE_LIVE &&
           region->space != SPACE_PINNED && region->space != SPACE_MANAGED;
}

static Finding *report(State *state, Region *region, Claim how) {
    how.rule = RULE_ALLOC_BEFORE_SET_DEVICE;
    how.site = region->origin;
    return claim(state, how, "%s makes %s on device 0, before any device is selected", region->maker,
                 describe_resource(region));
}

static bool check_call(const Call *call) {
    State *state = call->state;
    if (!call_is(call, API_SET_DEVICE) || state->thread.selected.location ||
        value_constant_or(state, call_argument(call, ARG_DEVICE).value, -1) != 0)
        return false;
    for (uint32_t i = 0; i < state->object_count; i++)
        if (is_left_behind(state, state->objects[i]->region))
            finding_note_at(report(state, state->objects[i]->region, (Claim){.is_note = true}), current_site(state),
                            "device 0 is selected only here");
    return false;
}

static bool check_use(const Call *call, Value value, const char *user) {
    State *state = call->state;
    Region *region = value_region(value);
    if (!region || !is_left_behind(state, region))
        return false;
    Truth is_elsewhere = facts_decide(state, IR_NOT_EQUAL, state->thread.device);
    if (is_elsewhere == TRUTH_NO || !state->thread.selected.location || state->thread.unseen_selection ||
        (region->kind == REGION_CUDA && devices_are_peers(state, state->thread.device, term_constant(0))))
        return false;
    Finding *finding = report(state, region, (Claim){.is_error = is_elsewhere == TRUTH_YES});
    note_selection(finding, state);
    finding_note_at(finding, current_site(state), "%s uses it here, on %s", user,
                    is_elsewhere == TRUTH_YES ? describe_device(state, state->thread.device) : "the selected device");
    return true;
}

static bool check_device_access(const DeviceAccess *access) {
    return access_is_likely(access) && check_use(access->call, access->pointer.value, describe_user(access));
}

static bool check_launch(const Launch *launch) {
    check_use(launch->call, launch->stream.value, describe_call(launch->call));
    return false;
}

static bool check_handle_use(const HandleUse *use) {
    return use->kind == REGION_EVENT && call_is(use->call, API_RECORD_EVENT) &&
           value_is_constant(call_argument(use->call, ARG_STREAM).value) &&
           check_use(use->call, use->handle.value, describe_call(use->call));
}

const Check alloc_before_set_device = {
    .call = check_call, .device_access = check_device_access, .launch = check_launch, .handle_use = check_handle_use};
