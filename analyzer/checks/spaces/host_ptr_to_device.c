#include "analyzer/checks/common/describe.h"

enum { ATTRIBUTE_PAGEABLE_ACCESS = 88 }; /* cudaDevAttrPageableMemoryAccess */

extern const Check host_ptr_to_device;

static bool *asked_for_attribute(const State *state) {
    return check_data(state->engine, &host_ptr_to_device);
}

/* Some GPUs can read pageable memory, and a program that has asked knows whether this one does. */
static bool has_asked(const State *state) {
    for (const Decision *decision = state->decisions; decision; decision = decision->earlier)
        if (decision->block->value.text && strstr(decision->block->value.text, "pageableMemoryAccess"))
            return true;
    return *asked_for_attribute(state);
}

static bool check_call(const Call *call) {
    if (g_str_has_suffix(call_name(call), "DeviceGetAttribute") &&
        value_equal(call_value(call, 1), value_integer(ATTRIBUTE_PAGEABLE_ACCESS)))
        *asked_for_attribute(call->state) = true;
    return false;
}

static bool check_device_access(const DeviceAccess *access) {
    State *state = access->call->state;
    Value pointer = access->pointer.value;
    if (state_space(state, pointer) != SPACE_HOST || !access_is_certain(access) || has_asked(state))
        return false;
    /* An empty vector has nothing to read. */
    if (value_is_null(state_traits(state, pointer.region).size))
        return false;
    Finding *finding = claim(state, (Claim){.rule = RULE_HOST_PTR_TO_DEVICE, .subject = pointer.region},
                             "%s dereferences %s on the device, but it points to %s", describe_user(access),
                             describe_accessed(access), describe_memory(state, pointer));
    note_origin(finding, pointer.region);
    note_kernel_access(finding, access);
    return true;
}

const Check host_ptr_to_device = {.data_size = sizeof(bool), .call = check_call, .device_access = check_device_access};
