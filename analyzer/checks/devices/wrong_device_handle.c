#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/facts.h"

static Region *live_handle(const State *state, Value value, RegionKind kind) {
    Region *region = value_region(value);
    return region && region->kind == kind && state_traits(state, region).life == LIFE_LIVE ? region : NULL;
}

/* A thread that never selects a device is another rule's. */
static bool check_launch(const Launch *launch) {
    State *state = launch->call->state;
    Region *stream = live_handle(state, launch->stream.value, REGION_STREAM);
    Traits traits = stream ? state_traits(state, stream) : (Traits){0};
    if (!stream || traits.before_selection || thread_never_selected(&state->thread) ||
        facts_compare(state, traits.device, IR_NOT_EQUAL, state->thread.device) != TRUTH_YES)
        return false;
    Finding *finding = claim(
        state, (Claim){.rule = RULE_WRONG_DEVICE_HANDLE}, "kernel '%s' is launched on %s into %s, which belongs to %s",
        launch->name, describe_device(state, state->thread.device),
        describe_handle(state, launch->stream, REGION_STREAM), describe_device(state, traits.device));
    note_origin(finding, stream);
    note_selection(finding, state);
    return true;
}

static bool check_handle_use(const HandleUse *use) {
    State *state = use->call->state;
    Region *event = call_is(use->call, API_RECORD_EVENT) ? live_handle(state, use->handle.value, REGION_EVENT) : NULL;
    Value target = call_argument(use->call, ARG_STREAM).value;
    Region *stream = live_handle(state, target, REGION_STREAM);
    if (!event || (!stream && (!value_is_constant(target) || thread_never_selected(&state->thread))))
        return false;
    Term device = stream ? state_traits(state, stream).device : state->thread.device;
    if (facts_compare(state, state_traits(state, event).device, IR_NOT_EQUAL, device) != TRUTH_YES)
        return false;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_WRONG_DEVICE_HANDLE}, "%s belongs to %s, but is recorded in a stream of %s",
              describe_handle(state, use->handle, REGION_EVENT),
              describe_device(state, state_traits(state, event).device), describe_device(state, device));
    note_origin(finding, event);
    if (stream)
        note_origin(finding, stream);
    else
        note_selection(finding, state);
    return true;
}

const Check wrong_device_handle = {.launch = check_launch, .handle_use = check_handle_use};
