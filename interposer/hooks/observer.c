/* What the simulator tells cudaguard of its work. This may come on any thread, and long after the call. */
#include "interposer/checks/checks.h"
#include "interposer/common/export.h"
#include "interposer/state/lock.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

#include <errno.h>

static const Call *call_in_progress(void) {
    const Thread *thread = thread_role.in_call ? thread_known() : NULL;
    return thread ? &thread->call : NULL;
}

static StackId origin(void) {
    return call_in_progress() ? call_in_progress()->stack : 0;
}

static Submission *hold(bool is_kernel) {
    Submission *submission = call_in_progress() ? call_in_progress()->submission : NULL;
    channel_count(COUNTER_KERNELS_LAUNCHED, is_kernel);
    if (submission)
        submission->references++;
    return submission;
}

static Executed describe(const Submission *submission, const char *symbol, int status) {
    Executed executed = {submission, .status = status};
    Kernel kernel = {0};
    kernel_read_name(&kernel, symbol);
    memcpy(executed.name, kernel.name, sizeof executed.name);
    return executed;
}

static void report(Submission *submission, const char *symbol, const Incident *incident, int status) {
    Executed kernel = describe(submission, symbol, status);
    state_lock();
    check_incident(&kernel, incident);
    if (incident->is_fatal)
        tracker_note_fault(status);
    state_unlock();
}

static void complete(Submission *submission, const Completion *completion) {
    bool was_left = completion->reason || completion->was_skipped;
    if (completion->symbol)
        channel_count(was_left ? COUNTER_KERNELS_NOT_EXECUTED : COUNTER_KERNELS_EXECUTED, 1);
    if (completion->reason)
        channel_gap("kernel '%s', which was not executed: %s", describe(NULL, completion->symbol, 0).name,
                    completion->reason);
    if (!submission)
        return;
    state_lock();
    const Part *part = submissions_add_part(submission, completion);
    if (part)
        check_footprint(submission, part);
    if (completion->reason)
        check_unexecuted_arguments(submission);
    submissions_release(submission);
    state_unlock();
}

static Observer observer = {
    .hold = hold, .origin = origin, .report = report, .progress = channel_progress, .complete = complete};

static void read_wishes(void) {
    const ChannelSettings *settings = channel_settings();
    observer.skips_kernels = settings->skips_kernels;
    observer.watches_races = !(settings->disabled >> RULE_KERNEL_RACE & 1);
    observer.watches_unwritten = !(settings->disabled >> RULE_UNINITIALIZED_DEVICE_READ & 1);
    observer.wants_footprints = !settings->skips_kernels && !(settings->disabled >> RULE_STREAM_RACE & 1);
}

EXPORT(const Observer *, cudaguard_observer, (void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_wishes);
    return channel_settings()->simulate ? &observer : NULL;
}

/* The failure that follows is the simulator's, and no finding. */
EXPORT(void, cudaguard_note_unsupported, (const char *what)) {
    thread_role.was_refused = thread_role.in_call;
    channel_gap("%s: not supported by %s", what, channel_settings()->simulate ? "--simulate" : "--virtual-gpus");
}

EXPORT(void, cudaguard_note_unreadable, (const char *why)) {
    channel_gap("a module that the program loads: %s", why);
}

/* The simulator carries out a call that needs a context. */
EXPORT(void, cudaguard_note_simulated_call, (void)) {
    static atomic_bool has_said_so;
    if (!thread_role.in_call && !state_is_mine() && !atomic_exchange(&has_said_so, true))
        channel_gap("calls that %s makes through dlsym, which --simulate carries out but cannot check",
                    program_invocation_short_name);
}
