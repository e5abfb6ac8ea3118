#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"

#include <inttypes.h>

/* 0x3f3f3f3f fills each int with just that. */
static bool repeats_one_byte(int64_t value) {
    return (uint32_t)value == (uint8_t)value * UINT32_C(0x01010101);
}

static bool check_transfer(const Transfer *transfer) {
    Call *call = transfer->call;
    Argument fill = call_argument(call, ARG_VALUE);
    if (!call_is(call, API_MEMSET) || !fill.is_present || call->api->family != API_RUNTIME)
        return false;
    int64_t value = value_constant_or(call->state, fill.value, 0);
    const IrType *written = fill.operand->written_type;
    if (written && written->kind == IR_TYPE_FLOAT && fill.value.term.sum &&
        value_constant_or(call->state, fill.value, 1) != 0) {
        claim(call->state, (Claim){.rule = RULE_MEMSET_VALUE}, "%s sets bytes, but gets a value of type '%s'",
              describe_call(call), written->name);
        return false;
    }
    bool is_real = value_derivation(fill.value).from_nonzero_real;
    if (!is_real && ((value >= INT8_MIN && value <= UINT8_MAX) || repeats_one_byte(value)))
        return false;
    claim(call->state, (Claim){.rule = RULE_MEMSET_VALUE}, "%s sets every byte to 0x%02x, not every element to %s",
          describe_call(call), (uint8_t)value,
          fill.operand->text ? describe(call->state, "'%s'", fill.operand->text)
                             : describe(call->state, "%" PRId64, value));
    return false;
}

const Check memset_value = {.transfer = check_transfer};
