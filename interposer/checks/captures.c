/* illegal-in-capture, which the status of a call proves. */
#include "interposer/state/captures.h"
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"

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
