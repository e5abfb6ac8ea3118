#include "interposer/hooks/shortcuts.h"

#include "interposer/hooks/decode.h"
#include "interposer/hooks/lifecycle.h"
#include "interposer/state/process.h"
#include "interposer/state/repeats.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

static bool is_allowed(void) {
    return atomic_load_explicit(&process.allows_shortcuts, memory_order_relaxed) && !thread_is_out_of_place();
}

static bool begin(const Entry *entry) {
    thread_role.in_call = true;
    channel_enter(entry->function);
    return true;
}

bool shortcut_begin_light(const Entry *entry) {
    return entry->is_light && is_allowed() && begin(entry);
}

__attribute__((hot, flatten, noinline)) static bool submit_routine(Thread *thread, const Entry *entry,
                                                                   const void *record) {
    uintptr_t key = decode_default_stream_kernel(entry, record);
    const Kernel *kernel = key ? thread_find_kernel(thread, key) : NULL;
    if (!kernel || !kernel->is_routine)
        return false;
    StackId stack = channel_stack_of_python();
    stack = stack ? stack : channel_stack_capture();
    state_lock();
    tracker_add_routine(thread, entry->function, kernel, stack);
    state_unlock();
    return true;
}

static bool submit_repeat(Thread *thread, const Entry *entry, const void *record, StackId stack) {
    if (!repeats_submit(thread, entry, record, stack))
        return false;
    if (thread_role.runs_main)
        lifecycle_note_activity();
    return true;
}

bool shortcut_begin_launch(const Entry *entry, const void *record, StackId *stack) {
    Thread *thread = thread_known();
    if (entry->function->action != API_LAUNCH || !thread || thread->last_error.status || !is_allowed())
        return false;
    if (process.skips_operators)
        return submit_routine(thread, entry, record) && begin(entry);
    return repeats_are_kept(entry) && submit_repeat(thread, entry, record, *stack = channel_stack_capture()) &&
           begin(entry);
}

void shortcut_end(int status) {
    channel_leave();
    thread_role.in_call = false;
    if (status)
        channel_count(COUNTER_CALLS, (uint64_t)-1); /* it will be counted again */
}
