/* What a program's own pool and the simulator tell cudaguard. */
#include "interposer/checks/checks.h"
#include "interposer/common/export.h"
#include "interposer/state/lock.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

#include <errno.h>
#include <stdatomic.h>

EXPORT(void, cudaguard_block_allocated, (const void *block, size_t bytes)) {
    int saved_errno = errno;
    StackId stack = channel_stack_capture();
    state_lock();
    check_block_reuse((uintptr_t)block, bytes, stack);
    tracker_add_block(POOL_PROGRAM, (uintptr_t)block, bytes, stack);
    state_unlock();
    errno = saved_errno;
}

EXPORT(void, cudaguard_block_freed, (const void *block)) {
    int saved_errno = errno;
    StackId stack = channel_stack_capture();
    state_lock();
    tracker_release_block((uintptr_t)block, stack);
    state_unlock();
    errno = saved_errno;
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
