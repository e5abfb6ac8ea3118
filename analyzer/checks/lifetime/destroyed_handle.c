#include "analyzer/checks/common/describe.h"

static bool check_never_created(const HandleUse *use) {
    State *state = use->call->state;
    /* A null stream is the default one, which can be used but not destroyed. */
    bool null_counts = !state->process.ran_unseen_code &&
                       (call_is(use->call, API_DESTROY_STREAM) || use->kind == REGION_EVENT) && use->call->api &&
                       use->call->api->family != API_LIBRARY;
    bool is_unset = use->handle.value.kind == VALUE_UNDEFINED || (null_counts && value_is_null(use->handle.value));
    if (!is_unset || state->engine->root_kind == ROOT_LIFE || follows_missed_setup(state))
        return false;

    claim(state, (Claim){.rule = RULE_DESTROYED_HANDLE, .only_if_certain = true}, "%s gets %s, which %s",
          describe_call(use->call), describe_handle(state, use->handle, use->kind),
          value_is_null(use->handle.value) ? "is null" : "was never created");
    return true;
}

static bool check_handle_use(const HandleUse *use) {
    State *state = use->call->state;
    Region *region = value_region(use->handle.value);
    if (!region)
        return check_never_created(use);
    Traits traits = state_traits(state, region);
    if (traits.life != LIFE_RELEASED)
        return false;
    Finding *finding = claim(
        state,
        (Claim){.rule = RULE_DESTROYED_HANDLE, .subject = region, .only_if_certain = region->kind == REGION_UNKNOWN},
        "%s gets %s, which %s has destroyed", describe_call(use->call), describe_handle(state, use->handle, use->kind),
        traits.releaser);
    note_origin(finding, region);
    note_release(finding, traits);
    return true;
}

const Check destroyed_handle = {.handle_use = check_handle_use};
