#include "analyzer/checks/common/describe.h"

static Region *device_variable(Value pointer) {
    Region *region = value_region(pointer);
    return region && region->global && region->global->space == IR_GLOBAL_DEVICE ? region : NULL;
}

static bool check_host_access(const HostAccess *access) {
    const Region *variable = device_variable(access->pointer.value);
    if (!variable)
        return false;
    /* The host has a copy of a constant. */
    if (!variable->global->is_const)
        note_origin(claim(access->state, (Claim){.rule = RULE_DEVICE_SYMBOL_ON_HOST},
                          "host code %s '%s', a variable that lives on the device", access->writes ? "writes" : "reads",
                          variable->name),
                    variable);
    return true;
}

static bool check_passed(Call *call, Value pointer, const char *user) {
    const Region *variable = device_variable(pointer);
    if (variable)
        note_origin(claim(call->state, (Claim){.rule = RULE_DEVICE_SYMBOL_ON_HOST},
                          "%s gets the host's address of '%s', which is no address on the device", user,
                          variable->name),
                    variable);
    return variable;
}

static bool check_device_access(const DeviceAccess *access) {
    return access_is_likely(access) && check_passed(access->call, access->pointer.value, describe_user(access));
}

static bool check_symbol(const Call *call, Argument symbol) {
    const Region *region = value_region(symbol.value);
    if (!region || region->kind == REGION_UNKNOWN || (region->global && region->space != SPACE_HOST))
        return false;
    claim(call->state, (Claim){.rule = RULE_DEVICE_SYMBOL_ON_HOST},
          "%s needs a __device__ or __constant__ variable itself, and %s is not one", describe_call(call),
          describe_pointer(call->state, symbol));
    return true;
}

static bool check_end(Call *call, const TransferEnd *end) {
    if (end->side == SIDE_SYMBOL)
        return check_symbol(call, end->pointer);
    return check_passed(call, end->pointer.value, describe_call(call));
}

static bool check_transfer(const Transfer *transfer) {
    return check_end(transfer->call, &transfer->to) || check_end(transfer->call, &transfer->from);
}

static bool check_call(const Call *call) {
    return check_symbol(call, call_argument(call, ARG_SYMBOL));
}

const Check device_symbol_on_host = {.host_access = check_host_access,
                                     .device_access = check_device_access,
                                     .transfer = check_transfer,
                                     .call = check_call};
