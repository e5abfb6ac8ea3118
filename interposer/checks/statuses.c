/* stale-error and api-error: what is wrong with a status that no other rule explains. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/lock.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

/* The last error is another call's status, and was judged when that call returned. */
void check_stale_error(Call *call) {
    if (!call_does(call, API_GET_LAST_ERROR) && !call_does(call, API_PEEK_LAST_ERROR))
        return;
    const Failure *failure = &call->thread->last_error;
    call->explained = true;
    if (failure->status != call->status || !failure->tolerated || !failure->launched ||
        call_owner(call) == OWNER_LIBRARY)
        return;
    Draft *draft = draft_of(call, RULE_STALE_ERROR, SEVERITY_WARNING);
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, ARG_NONE), "%s returns %s, left over from an earlier %s",
              call->function->name, status_name(call->status, API_RUNTIME), failure->function->name);
    draft_note(draft, failure->stack, "this failed, and the error was never cleared");
    draft_note(draft, failure->launched, "this launch succeeded, but gets the blame");
    draft_send(draft);
}

static bool is_probe(const Call *call) {
    switch (call->status) {
    case cudaErrorMemoryAllocation: return !call_is_work(call);
    case cudaErrorPeerAccessAlreadyEnabled:
    case cudaErrorPeerAccessNotEnabled: return true;
    default:
        if (call_does(call, API_QUERY_STREAM) || call_does(call, API_QUERY_EVENT))
            return call->status == cudaErrorNotReady;
        return call->function->flags & API_PROBE;
    }
}

/* Frameworks try out attributes, symbols and features, and fall back. */
static bool reaches_program(Call *call) {
    Owner owner = call_owner(call);
    if (owner == OWNER_FRAMEWORK)
        return !api_is_bookkeeping(call->function) && !call_does(call, API_MAP) && !process.unloaded;
    return owner == OWNER_PROGRAM && !(process.unloaded && call->function->family == API_DRIVER);
}

/* Programs ask for more shared memory to learn whether they can have it. The refusal is a finding only if the thread
 * calls CUDA no more, as after a check that ends the program. */
static THREAD_LOCAL FindingId refusal;

static bool may_be_probe(const Call *call) {
    return call_does(call, API_SET_FUNCTION_ATTRIBUTE) && call->status == cudaErrorInvalidValue &&
           api_function_attribute(call->function->family, (int64_t)call_value(call, ARG_ATTRIBUTE)) ==
               ATTRIBUTE_SHARED_LIMIT;
}

void check_carrying_on(Call *call) {
    if (!refusal || thread_role.is_exiting || process.unloaded || call_is_flagged(call, API_NO_DRIVER))
        return;
    channel_withdraw(refusal);
    refusal = 0;
}

static void send_status(Draft *draft, const Call *call) {
    draft_say(draft, subject_of_role(call, ARG_NONE), "%s failed with %s", work_text(call).text, draft->finding.status);
    const Allocation *allocation = memory_at(call_value(call, ARG_POINTER));
    if (allocation)
        draft_story(draft, &allocation->resource);
    if (call->status == cudaErrorInsufficientDriver || call->status == cudaErrorNoDevice)
        draft->finding.help = "this machine has no usable GPU; cudaguard --simulate needs none";
    draft_send(draft);
}

void check_status(Call *call) {
    if (is_probe(call) || !reaches_program(call))
        return;
    Draft *draft = draft_of(call, RULE_API_ERROR, SEVERITY_ERROR);
    if (draft)
        send_status(draft, call);
    if (may_be_probe(call)) {
        refusal = call->finding;
        call->explained = false;
    }
}
