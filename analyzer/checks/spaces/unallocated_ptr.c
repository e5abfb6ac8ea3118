#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

/* A path that has found it to be set cannot occur. */
static const Holding *never_set(const State *state, Value pointer) {
    const Region *region = value_region(pointer);
    const Holding *holding = region ? region->holding : NULL;
    bool is_unset = holding && holding->is_never_set &&
                    facts_decide(state, IR_EQUAL, value_term(state, value_pointer(pointer.region))) != TRUTH_NO;
    return is_unset ? holding : NULL;
}

/* Null is often set in one place and replaced in another, so it counts only if all that came before was seen. */
static bool is_unset(const State *state, Argument pointer, bool null_counts) {
    if (!pointer.is_present || follows_missed_setup(state) || state->engine->root_kind == ROOT_LIFE)
        return false;
    /* A caller that passes null may know which way the callee's branches go. */
    Derivation derivation = value_derivation(pointer.value);
    if (derivation.is_null_argument && derivation.decisions != state->decisions)
        return false;
    return pointer.value.kind == VALUE_UNDEFINED || (null_counts && never_set(state, pointer.value)) ||
           (null_counts && value_is_null(pointer.value) &&
            (derivation.is_stored_null || !state->process.ran_unseen_code));
}

static Finding *report(State *state, Argument pointer, const char *user, const char *name) {

    if (never_set(state, pointer.value)) {
        Finding *finding = claim(state, (Claim){.rule = RULE_UNALLOCATED_PTR, .subject = pointer.value.region},
                                 "%s gets %s, but nothing in the project ever gives '%s' any memory", user, name,
                                 pointer.value.region->holding->name);
        finding->severity = SEVERITY_WARNING;
        return finding;
    }
    bool is_null = value_is_null(pointer.value);
    return claim(state, (Claim){.rule = RULE_UNALLOCATED_PTR, .only_if_certain = is_null || !state->failing},
                 "%s gets %s, which %s", user, name, is_null ? "is null" : "was never assigned");
}

static bool check_argument(const Call *call, Argument pointer, bool null_counts) {
    if (!is_unset(call->state, pointer, null_counts))
        return false;
    report(call->state, pointer, describe_call(call), describe_pointer(call->state, pointer));
    return true;
}

static bool check_call(const Call *call) {
    Argument out = call_argument(call, ARG_OUT_POINTER);
    if (!call_is(call, API_ALLOCATE) || !is_unset(call->state, out, true))
        return false;
    Finding *finding = report(call->state, out, describe_call(call), describe_pointer(call->state, out));
    finding_set_help(finding, "pass the address of the pointer that should receive the memory");
    return true;
}

static bool check_transfer(const Transfer *transfer) {
    if (value_is_null(transfer->to.extent) || value_is_null(transfer->from.extent))
        return false;
    /* With an unknown length, null may stand for nothing to copy. */
    const Region *other = value_region(value_is_null(transfer->to.pointer.value) ? transfer->from.pointer.value
                                                                                 : transfer->to.pointer.value);
    bool has_bytes = value_is_constant(transfer->to.extent) || (other && other->kind != REGION_UNKNOWN) ||
                     call_is(transfer->call, API_MEMSET) ||
                     value_derivation(transfer->to.pointer.value).is_stored_null ||
                     value_derivation(transfer->from.pointer.value).is_stored_null ||
                     never_set(transfer->call->state, transfer->to.pointer.value) ||
                     never_set(transfer->call->state, transfer->from.pointer.value);
    return check_argument(transfer->call, transfer->to.pointer, has_bytes) ||
           check_argument(transfer->call, transfer->from.pointer, has_bytes);
}

/* A zero among the numbers may be the length of what the null pointer stands for. */
static bool may_be_empty(const Launch *launch) {
    for (uint32_t i = 0; launch->kernel && i < launch->argument_count && i < launch->kernel->parameter_count; i++)
        if (value_is_null(launch->arguments[i].value) && !type_is_address(launch->kernel->locals[i].type))
            return true;
    return false;
}

static bool check_device_access(const DeviceAccess *access) {
    /* Libraries have optional arguments. CUB has none, but ignores all while it has no storage. */
    bool is_cub = call_has(access->call, API_SIZES_STORAGE);
    if (is_cub && value_is_null(call_value(access->call, 0)))
        return false;
    bool null_counts = is_cub || (access->launch && !access->access->null_tested && !may_be_empty(access->launch));
    if (!access_is_certain(access) || !is_unset(access->call->state, access->pointer, null_counts))
        return false;

    note_kernel_access(report(access->call->state, access->pointer, describe_user(access), describe_accessed(access)),
                       access);
    return true;
}

static bool check_release(const Release *release) {
    return release->space != SPACE_HOST && check_argument(release->call, release->pointer, false);
}

const Check unallocated_ptr = {
    .call = check_call, .transfer = check_transfer, .device_access = check_device_access, .release = check_release};
