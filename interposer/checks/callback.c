/* cuda-call-in-callback. The driver's threads run the program's code only in callbacks. Another thread's call counts
 * if a callback joins that thread, waits for a condition after starting or waking it, or waits for its lock. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/state/callbacks.h"
#include "interposer/state/process.h"

static void send(Draft *draft, const ApiFunction *function, const Wait *wait) {
    draft_say(draft, (ChannelSubject){function->name, 0}, "%s is called %s", function->name,
              wait ? "by a thread that a stream callback waits for" : "inside a stream callback");
    draft_note(draft, process.last_callback, "a callback was last enqueued here");
    if (wait)
        draft_note(draft, wait->stack, "the callback %s here",
                   wait->kind == WAIT_JOIN   ? "joins that thread"
                   : wait->kind == WAIT_LOCK ? "waits for a lock that the thread holds"
                                             : "waits");
    draft->finding.deadlocks = true;
    draft_send(draft);
}

/* A lock that is held only while work is enqueued is let go whatever the GPU does. */
static bool holds_up(const Wait *wait, const Caller *caller) {
    switch (wait->kind) {
    case WAIT_JOIN: return pthread_equal(wait->joined, caller->handle);
    case WAIT_LOCK: return callbacks_owner_of(wait->lock) == caller->id && caller->blocks;
    default: return caller->is_summoned;
    }
}

void check_callback(Call *call) {
    const Wait *wait = callbacks_newest_wait();
    if (!wait && !thread_role.is_drivers)
        return;
    Caller caller = caller_of(call);
    while (wait && !holds_up(wait, &caller))
        wait = wait->older;
    if ((!wait && !thread_role.is_drivers) || call_owner(call) >= OWNER_RUNTIME)
        return;
    Draft *draft = draft_of(call, RULE_CUDA_CALL_IN_CALLBACK, SEVERITY_ERROR);
    if (draft)
        send(draft, call->function, wait);
}

static void report_earlier(const Caller *caller, const Wait *wait) {
    Draft *draft = draft_at(caller->stack, RULE_CUDA_CALL_IN_CALLBACK, SEVERITY_ERROR);
    if (!draft)
        return;
    draft->finding.thread = caller->id;
    draft->finding.device = caller->device;
    send(draft, caller->function, wait);
}

void check_callback_wait(void) {
    const Wait *wait = callbacks_newest_wait();
    for (const Thread *thread = thread_first(); thread; thread = thread->next)
        if (thread->calling.function && holds_up(wait, &thread->calling))
            report_earlier(&thread->calling, wait);
    for (const Caller *past = NULL; wait->kind == WAIT_JOIN && (past = callbacks_past_call(wait->joined, past));)
        report_earlier(past, wait);
}

void check_refused_in_callback(StackId stack) {
    static const ApiFunction unnamed = {.name = "CUDA"};
    bool is_programs = module_of_caller(stack).owner < OWNER_RUNTIME;
    Draft *draft = is_programs ? draft_at(stack, RULE_CUDA_CALL_IN_CALLBACK, SEVERITY_ERROR) : NULL;
    if (draft)
        send(draft, &unnamed, NULL);
}
