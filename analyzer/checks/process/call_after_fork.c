#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/facts.h"

static bool check_call(const Call *call) {
    const Process *process = &call->state->process;
    if (!process->forked.location || path_has_claimed(call->state, RULE_CALL_AFTER_FORK) ||
        facts_decide(call->state, IR_EQUAL, process->child) != TRUTH_YES || call_is(call, API_GET_LAST_ERROR) ||
        call_is(call, API_PEEK_LAST_ERROR) || (call->api && !api_fails_after_fork(call->api)))
        return false;
    Finding *finding =
        claim(call->state, (Claim){.rule = RULE_CALL_AFTER_FORK},
              "%s runs in a forked child, but the parent had already initialised CUDA", describe_call(call));
    finding_note_at(finding, call->state->thread.first_call, "the parent uses CUDA here");
    finding_note_at(finding, process->forked, "the process forks here");

    return true;
}

const Check call_after_fork = {.call = check_call};
