#include "analyzer/checks/common/describe.h"

/* A single element may be read of memory that others supply and that is managed. Copying it in bulk is another matter.
 */
static bool check_against_use(const HostAccess *access) {
    Site use = use_as_device(access->state, access->pointer.value);
    const Region *region = access->pointer.value.region;
    if (!use.location || !access->through || !region->holding)
        return false;
    Finding *finding = claim(
        access->state,
        (Claim){.rule = RULE_HOST_DEREF_DEVICE_PTR, .only_if_certain = true, .subject = access->pointer.value.region},
        "%s, on the host, %s through %s, which is used as device memory", access->through,
        access->writes ? "writes" : "reads", describe_pointer(access->state, access->pointer));
    finding->severity = SEVERITY_WARNING;
    finding_note_at(finding, use, "this call shows it to be on the device");
    return true;
}

static bool check_host_access(const HostAccess *access) {
    State *state = access->state;
    Region *region = access->pointer.value.region;
    if (check_against_use(access))
        return true;
    if (state_space(state, access->pointer.value) != SPACE_DEVICE ||
        (region->global && region->global->space == IR_GLOBAL_SHARED))
        return false;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_HOST_DEREF_DEVICE_PTR, .is_about_kind = true, .subject = region},
              "%s %s through %s, which points to device memory",
              access->through ? describe(state, "%s, on the host,", access->through) : "host code",
              access->writes ? "writes" : "reads", describe_pointer(state, access->pointer));
    note_origin(finding, region);
    return true;
}

const Check host_deref_device_ptr = {.host_access = check_host_access};
