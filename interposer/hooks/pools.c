/* What a program's own pool tells cudaguard. */
#include "interposer/checks/checks.h"
#include "interposer/common/export.h"
#include "interposer/common/guest.h"
#include "interposer/state/lock.h"
#include "interposer/state/tracker.h"

EXPORT(void, cudaguard_block_allocated, (const void *block, size_t bytes)) {
    KEEP_ERRNO;
    StackId stack = channel_stack_capture();
    state_lock();
    check_block_reuse((uintptr_t)block, bytes, stack);
    tracker_add_block(POOL_PROGRAM, (uintptr_t)block, bytes, stack);
    state_unlock();
}

EXPORT(void, cudaguard_block_freed, (const void *block)) {
    KEEP_ERRNO;
    StackId stack = channel_stack_capture();
    state_lock();
    tracker_release_block((uintptr_t)block, stack);
    state_unlock();
}
