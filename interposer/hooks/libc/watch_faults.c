#include "interposer/hooks/libc/watch_faults.h"

#include "interposer/checks/checks.h"
#include "interposer/common/guest.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"
#include "interposer/state/watches.h"

#include <time.h>

/* A pool's worker has no Python frames. It waits a little for the thread that has, which mostly takes a share of the
 * same loop. Failing that, the copy is the only line to show. Returns whether the access may go ahead. */
static bool judge(HostAccess *access, const ucontext_t *context) {
    enum { PATIENCE = 50 };
    static THREAD_LOCAL int waits;
    if (thread_role.in_call || !watches_conflict(access->address, 1, access->writes))
        return true;
    state_unlock(); /* unwinding takes the loader's lock */
    access->stack = channel_stack_of_fault(context);
    state_lock();
    const Access *copy = watches_conflict(access->address, 1, access->writes);
    bool has_line = channel_stack_python_part(access->stack);
    if (copy && !has_line && !thread_role.is_drivers && waits++ < PATIENCE)
        return false;
    waits = 0;
    if (copy) {
        access->stack = has_line ? access->stack : copy->touch.stack;
        check_watched_access(access, copy);
    }
    return true;
}

static uint64_t count_repeats(uintptr_t address) {
    static THREAD_LOCAL uintptr_t last_address;
    static THREAD_LOCAL uint64_t last_work, repeats;
    repeats = address == last_address && process.work == last_work ? repeats + 1 : 0;
    last_address = address;
    last_work = process.work;
    return repeats;
}

bool watch_faults_resume(uintptr_t address, const ucontext_t *context) {
    enum { MOST_REPEATS = 1000 }; /* after which the protection is the program's own */
    KEEP_ERRNO;
    bool is_nested = state_is_mine();
    HostAccess access = {.address = address, .bytes = 1, .writes = fault_was_write(context)};
    if (!is_nested)
        state_lock();
    uint64_t repeats = count_repeats(address);
    bool is_watched = watches_explain_fault(address) && repeats < MOST_REPEATS;
    bool goes_ahead = is_watched && (is_nested || judge(&access, context));
    if (goes_ahead) /* not every kernel says whether it was a write */
        watches_give_way(address, 1, access.writes || repeats);
    if (!is_nested)
        state_unlock();
    if (is_watched && !goes_ahead)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return is_watched;
}
