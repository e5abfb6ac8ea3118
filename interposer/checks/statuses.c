/* illegal-in-capture, stale-error and api-error: the rules that a status proves. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/captures.h"
#include "interposer/state/lock.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

/* CUDA refuses this with a status that has many other causes. */
static bool frees_older_memory(const Call *call) {
    const Allocation *allocation = call_does(call, API_FREE) ? memory_at(call_value(call, ARG_POINTER)) : NULL;
    ApiCaptureCall facts = {.in_captured_stream = call->timeline && call->timeline->capture,
                            .frees_older_memory = memory_is_live(allocation) && call_frees(call, allocation)};
    return facts.frees_older_memory && api_capture_fault(call->function, facts) == CAPTURE_CANNOT_RECORD;
}

static const char *capture_complaint(const Call *call) {
    switch (call->status) {
    case cudaErrorStreamCaptureImplicit:
        return "uses the legacy default stream, which would wait for a stream that is being captured";
    case cudaErrorInvalidValue:
        return frees_older_memory(call) ? "is captured, but a graph can only free memory that a graph allocated" : NULL;
    default: return status_breaks_capture(call->status) ? "is not allowed during this graph capture" : NULL;
    }
}

void check_capture(Call *call) {
    /* cudaStreamIsCapturing answers so for the legacy stream, and harms nothing. */
    bool is_answer = call->status == cudaErrorStreamCaptureImplicit && call_does(call, API_OTHER);
    call->explained = is_answer || (call->status == cudaErrorStreamCaptureInvalidated && process.capture_was_broken);
    const char *complaint = call->explained ? NULL : capture_complaint(call);
    Draft *draft = complaint ? draft_of(call, RULE_ILLEGAL_IN_CAPTURE, SEVERITY_ERROR) : NULL;
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, ARG_NONE), "%s %s", work_text(call).text, complaint);
    const Capture *own = call->timeline ? capture_find(call->timeline->capture) : NULL;
    const Capture *capture = own ? own : capture_newest();
    draft_note(draft, capture ? capture->begun : 0, "the capture began here");
    draft_send(draft);
}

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
