#include "analyzer/checks/common/describe.h"

static Finding *check_use(State *state, Argument pointer, const char *user, const char *name) {
    Region *region = value_region(pointer.value);
    Traits traits = region ? state_traits(state, region) : (Traits){0};
    if (traits.life != LIFE_RELEASED)
        return NULL;
    Finding *finding = claim(
        state,
        (Claim){.rule = RULE_USE_AFTER_FREE, .subject = region, .only_if_certain = region->kind == REGION_UNKNOWN},
        "%s uses %s after %s has released it", user, name ? name : describe_pointer(state, pointer), traits.releaser);
    note_origin(finding, region);
    note_release(finding, traits);
    return finding;
}

static bool check_host_access(const HostAccess *access) {
    return access->pointer.value.region->kind == REGION_CUDA &&
           check_use(access->state, access->pointer, access->through ? access->through : "host code", NULL);
}

static bool check_device_access(const DeviceAccess *access) {
    Region *region = value_region(access->pointer.value);
    if (!region || !access_is_likely(access) || state_traits(access->call->state, region).life != LIFE_RELEASED)
        return false;
    note_kernel_access(
        check_use(access->call->state, access->pointer, describe_user(access), describe_accessed(access)), access);
    return true;
}

static bool check_transfer(const Transfer *transfer) {
    State *state = transfer->call->state;
    const char *user = describe_call(transfer->call);
    return !value_is_null(transfer->to.extent) &&
           (check_use(state, transfer->to.pointer, user, NULL) || check_use(state, transfer->from.pointer, user, NULL));
}

static bool check_call(const Call *call) {
    return call_is_plain(call) && !call_has(call, API_PROBE) &&
           check_use(call->state, call_argument(call, ARG_POINTER), describe_call(call), NULL);
}

const Check use_after_free = {.call = check_call,
                              .host_access = check_host_access,
                              .device_access = check_device_access,
                              .transfer = check_transfer};
