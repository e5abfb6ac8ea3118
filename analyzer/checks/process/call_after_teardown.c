#include "analyzer/checks/common/describe.h"

enum { RUNTIME_UNLOADING = 4 }; /* cudaErrorCudartUnloading and CUDA_ERROR_DEINITIALIZED */

static bool is_unloading_status(const IrOperand *operand) {
    return operand->kind == IR_INTEGER && operand->integer == RUNTIME_UNLOADING;
}

/* Code that looks for that status knows what it is doing. */
static bool expects_unloading(const IrFunction *function) {
    FOR_EACH_INSTRUCTION (test, function)
        if (test->opcode == IR_BINARY && (test->operator == IR_EQUAL || test->operator == IR_NOT_EQUAL) &&
            (is_unloading_status(&test->a) || is_unloading_status(&test->b)))
            return true;
    return false;
}

static bool check_call(const Call *call) {
    State *state = call->state;
    if (!state->process.teardown.location || call_is(call, API_GET_LAST_ERROR) || call_is(call, API_PEEK_LAST_ERROR) ||
        (call_is(call, API_FREE) && value_is_null(call_argument(call, ARG_POINTER).value)) ||
        expects_unloading(current_site(state).context->function))
        return false;
    Finding *finding = claim(state, (Claim){.rule = RULE_CALL_AFTER_TEARDOWN},
                             "%s runs while the process exits, when the CUDA runtime may be gone", describe_call(call));
    finding_note_at(finding, state->process.teardown, "this runs at exit");
    return true;
}

const Check call_after_teardown = {.call = check_call};
