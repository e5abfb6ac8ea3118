#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/device_use.h"
#include "analyzer/checks/fixes/fixes.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"

static const char *const KINDS[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                    "cudaMemcpyDeviceToDevice"};

/* Managed and mapped memory is on both sides. */
static Side true_side(const Call *call, const TransferEnd *end) {
    if (!end->pointer.is_present || end->side == SIDE_SYMBOL)
        return end->pointer.is_present ? SIDE_DEVICE : SIDE_ANY;
    switch (state_space(call->state, end->pointer.value)) {
    case SPACE_HOST: return SIDE_HOST;
    case SPACE_DEVICE: return SIDE_DEVICE;
    case SPACE_PINNED: return end->pointer.value.region->is_mapped || call_is(call, API_MEMSET) ? SIDE_ANY : SIDE_HOST;
    default: return SIDE_ANY;
    }
}

static bool is_wrong(const Transfer *transfer, const TransferEnd *end, int64_t device_bit) {
    Side side = true_side(transfer->call, end);
    if (end->side == SIDE_SYMBOL && end->pointer.is_present && transfer->kind.is_present) {
        int64_t kind = value_constant_or(transfer->call->state, transfer->kind.value, KIND_DEFAULT);
        return kind != KIND_DEFAULT && !(kind & device_bit);
    }
    return side != SIDE_ANY && end->side != SIDE_ANY && end->side != SIDE_SYMBOL && side != end->side;
}

/* Changing the kind would hide the mistake if that lies in a pointer. A copy between two host buffers is hardly meant.
 * Where swapping the pointers would do as well, they must agree with the usual order: up into new memory, down from
 * memory that was written. */
static bool pointers_are_meant(const Transfer *transfer, Side to, Side from) {
    const State *state = transfer->call->state;
    if (to == SIDE_HOST && from == SIDE_HOST)
        return false;
    if (transfer->to.side != from || transfer->from.side != to)
        return true;
    return to == SIDE_DEVICE ? memory_is_blank(state, transfer->to.pointer.value)
                             : !memory_is_blank(state, transfer->from.pointer.value);
}

static void suggest_kind(Finding *finding, const Transfer *transfer) {
    Call *call = transfer->call;
    Side to = true_side(call, &transfer->to);
    Side from = true_side(call, &transfer->from);
    if (!transfer->kind.is_present || to == SIDE_ANY || from == SIDE_ANY)
        return;
    const char *kind = KINDS[(to == SIDE_DEVICE ? KIND_TO_DEVICE : 0) | (from == SIDE_DEVICE ? KIND_FROM_DEVICE : 0)];
    finding_set_help(finding, "use %s, or swap the pointers if the destination is not the first", kind);
    const IrOperand *operand = transfer->kind.operand;
    const char *file = call->instruction->location.file;
    g_autofree char *written = fix_source_text(call->state->engine, file, operand->begin, operand->end);
    if (written && g_str_has_prefix(written, "cudaMemcpy") && pointers_are_meant(transfer, to, from) &&
        fix_suits_all_callers(call->state, transfer->to.pointer.value) &&
        fix_suits_all_callers(call->state, transfer->from.pointer.value))
        fix_replace(finding, file, operand->begin, operand->end, kind);
}

static bool check_against_use(Call *call, const TransferEnd *end) {
    Site use = use_as_device(call->state, end->pointer.value);
    if (end->side != SIDE_HOST || !use.location || value_is_null(end->extent))
        return false;
    Finding *finding = claim(call->state, (Claim){.rule = RULE_COPY_DIRECTION, .only_if_certain = true},
                             "%s takes %s to be on the host, but it is used as device memory", describe_call(call),
                             describe_pointer(call->state, end->pointer));
    note_use_as_device(finding, use);
    return true;
}

static bool check_array(Call *call, const TransferEnd *end) {
    if (!end->pointer.is_present || state_space(call->state, end->pointer.value) != SPACE_ARRAY)
        return false;
    Finding *finding = claim(call->state, (Claim){.rule = RULE_COPY_DIRECTION, .is_about_kind = true},
                             "%s takes an address, but %s is the handle of a CUDA array", describe_call(call),
                             describe_pointer(call->state, end->pointer));
    note_origin(finding, end->pointer.value.region);
    finding_set_help(finding, "use cudaMemcpy2DToArray, cudaMemcpy2DFromArray or cudaMemcpy3D");
    return true;
}

static bool check_transfer(const Transfer *transfer) {
    Call *call = transfer->call;
    if (check_array(call, &transfer->to) || check_array(call, &transfer->from) ||
        check_against_use(call, &transfer->to) || check_against_use(call, &transfer->from))
        return true;
    bool to_is_wrong = is_wrong(transfer, &transfer->to, KIND_TO_DEVICE);
    if ((!to_is_wrong && !is_wrong(transfer, &transfer->from, KIND_FROM_DEVICE)) || value_is_null(transfer->to.extent))
        return false;
    const TransferEnd *end = to_is_wrong ? &transfer->to : &transfer->from;
    if (end->pointer.value.kind != VALUE_POINTER)
        return false;
    Finding *finding =
        claim(call->state, (Claim){.rule = RULE_COPY_DIRECTION, .is_about_kind = true},
              "%s takes its %s to be on the %s, but %s points to %s", describe_call(call),
              to_is_wrong ? "destination" : "source", end->side == SIDE_DEVICE ? "device" : "host",
              describe_pointer(call->state, end->pointer), describe_memory(call->state, end->pointer.value));
    note_origin(finding, end->pointer.value.region);
    if (call_is(call, API_MEMSET))
        finding_set_help(finding, "use memset for host memory");
    suggest_kind(finding, transfer);
    return true;
}

const Check copy_direction = {.transfer = check_transfer};
