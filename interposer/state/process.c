#include "interposer/state/process.h"

#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"
#include "interposer/state/unreleased.h"

Process process;

bool tracker_start(StackId first_call) {
    if (process.started)
        return false;
    process.first_call = first_call;
    process.started = true;
    process.allows_shortcuts = !channel_settings()->wants_calls && !channel_settings()->inject;
    return true;
}

void tracker_before_fork(StackId stack) {
    process.fork = process.forked ? process.fork : stack;
}

void tracker_in_child(void) {
    process.forked = true;
    thread_role.is_drivers = false;
    threads_forget_others();
}

void tracker_unload(uintptr_t frame) {
    process.exit_frame = frame;
    unreleased_search();
    process.unloaded = thread_role.is_exiting = true;
}

void tracker_note_unknown_call(void) {
    order_complete_all();
}
