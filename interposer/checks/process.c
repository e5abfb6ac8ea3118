/* call-after-fork and call-after-teardown: CUDA is not there at all times of a process's life. */
#include "interposer/state/process.h"
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

#include <unistd.h>

/* A static runtime's own clean-up reaches the driver looking like a call of the program's. */
static bool is_runtimes_cleanup(const Call *call) {
    return call->function->family == API_DRIVER &&
           (api_is_bookkeeping(call->function) || call_does(call, API_SET_CONTEXT) ||
            call_does(call, API_RESET_DEVICE));
}

void check_fork(Call *call) {
    static pid_t reported_in;
    bool fails =
        call->has_returned ? call->status == cudaErrorInitializationError : api_fails_after_fork(call->function);
    if (!process.forked || !fails)
        return;
    bool is_tolerated =
        call->function->flags & (API_PROBE | API_RELEASE | API_NO_CONTEXT) && call_owner(call) != OWNER_PROGRAM;
    call->explained = true;
    if (reported_in == getpid() || is_tolerated || thread_role.is_exiting)
        return;
    reported_in = getpid();
    Draft *draft = draft_of(call, RULE_CALL_AFTER_FORK, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, ARG_NONE), "%s is called in a child that was forked after CUDA had started",
              call->function->name);
    draft_note(draft, process.first_call, "the parent started CUDA here");
    draft_note(draft, process.fork, "and forked here");
    draft_send(draft);
}

void check_teardown(Call *call) {
    bool has_failed = call->has_returned && call->status == cudaErrorCudartUnloading;
    if (!has_failed && !(thread_role.is_exiting && call->function->family == API_RUNTIME))
        return;
    call->explained = true;
    if (is_runtimes_cleanup(call) || !api_fails_after_fork(call->function) || call_owner(call) != OWNER_PROGRAM)
        return;
    Draft *draft = draft_of(call, RULE_CALL_AFTER_TEARDOWN, SEVERITY_WARNING);
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, ARG_NONE), "%s is called while the process exits, when CUDA %s unloaded",
              call->function->name, has_failed ? "has" : "may have");
    draft_note(draft, process.first_call, "CUDA started here, so it unloads before older objects are destroyed");
    draft_send(draft);
}
