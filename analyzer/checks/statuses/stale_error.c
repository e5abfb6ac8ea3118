#include "analyzer/checks/common/describe.h"

static bool check_call(const Call *call) {
    const HostThread *thread = &call->state->thread;
    if (!(call_is(call, API_GET_LAST_ERROR) || call_is(call, API_PEEK_LAST_ERROR)) || !thread->failure ||
        !thread->failure_tolerated || !thread->launched_since_failure ||
        call->instruction->flags & (IR_STATEMENT | IR_SOLE_BODY | IR_VOIDED))
        return false;
    const StatusUse *failed = thread->failure->use;
    Finding *finding = claim(call->state, (Claim){.rule = RULE_STALE_ERROR},
                             "%s may return the earlier failure of %s, as if the launch had failed",
                             describe_call(call), failed->callee);
    finding_note_at(finding, failed->site, "the program goes on after this fails, without clearing the error");
    return true;
}

const Check stale_error = {.call = check_call};
