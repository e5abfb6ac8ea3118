/* Exit handlers run newest first. The one here is registered just after CUDA's own, so whatever runs after it may find
 * CUDA unloaded, and it is the last moment at which CUDA's memory can be searched for pointers. */
#include "interposer/hooks/lifecycle.h"

#include "interposer/checks/checks.h"
#include "interposer/hooks/cupti.h"
#include "interposer/hooks/libc/signals.h"
#include "interposer/hooks/loader/next.h"
#include "interposer/hooks/unknown.h"
#include "interposer/python/python.h"
#include "interposer/state/driver.h"
#include "interposer/state/heap.h"
#include "interposer/state/modules.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"
#include "interposer/state/watches.h"

#include <alloca.h>
#include <errno.h>
#include <stdlib.h>

typedef int Main(int count, char **arguments, char **environment);

static Main *programs_main;
static uintptr_t deepest_frame = UINTPTR_MAX; /* of the main thread's CUDA calls */
static atomic_bool is_connected;

/* Threads may do this side by side: waiting for one that is in the loader could deadlock. */
void lifecycle_connect(void) {
    if (is_connected)
        return;

    Driver driver;
    driver_find(&driver, next_driver_function);
    modules_locate_cuda();
    state_lock();
    if (!is_connected) {
        driver_connect(&driver);
        signals_watch_faults();
    }
    is_connected = true;
    state_unlock();
}

static void before_fork(void) {
    StackId stack = channel_stack_capture();
    state_lock();
    watches_end_finished(true);
    tracker_before_fork(stack);
}

static void in_child(void) {
    tracker_in_child();
    state_unlock();
}

static void before_unloading(void) {
    __builtin_unwind_init(); /* puts the registers on the stack, where the search sees them */
    char here;
    if (state_is_mine()) /* a signal handler has called exit */
        return;
    state_lock();
    watches_end_finished(true);
    tracker_unload((uintptr_t)&here & ~(sizeof(uintptr_t) - 1));
    state_unlock();
}

void lifecycle_start(StackId first_call) {
    state_lock();
    bool is_first = tracker_start(first_call);
    state_unlock();
    if (!is_first)
        return;
    modules_locate_cuda();
    pthread_atfork(before_fork, state_unlock, in_child);
    (void)atexit(before_unloading);
    python_note_cuda();
}

void lifecycle_note_activity(void) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    deepest_frame = frame < deepest_frame ? frame : deepest_frame;
    heap_forget_dropped();
}

void lifecycle_note_stream(void) {
    python_wake_operators();
}

/* What main held when it returned is not lost. So the exit handlers run below its frame, and leave that as it was. */
static int run_main(int count, char **arguments, char **environment) {
    enum { LARGEST_KEPT = 4 << 20 }; /* beyond which the deepest call was on some other stack */
    thread_role.runs_main = true;
    int status = programs_main(count, arguments, environment);
    uintptr_t depth = (uintptr_t)__builtin_frame_address(0) - deepest_frame;
    if (deepest_frame == UINTPTR_MAX || depth > LARGEST_KEPT)
        return status;
    __asm__ volatile("" : : "r"(alloca(depth)));
    exit(status);
}

REPLACE(int, __libc_start_main,
        (Main * main, int count, char **arguments, void *init, void *fini, void *loader_fini, void *stack_end)) {
    programs_main = main;
    return NEXT(__libc_start_main)(run_main, count, arguments, init, fini, loader_fini, stack_end);
}

static bool has_driver(void) {
    return next_loaded_library("libcuda", ".so", NULL);
}

__attribute__((destructor)) static void finish(void) {
    if (channel_settings()->active && !channel_settings()->simulate)
        unknown_check_imports();
    if (!is_connected && cupti_was_kept_out() && !channel_settings()->simulate && has_driver())
        channel_gap("%s loaded the CUDA driver, but without CUPTI none of its calls could be seen",
                    program_invocation_short_name);
    if (!process.started || state_is_mine())
        return;
    cupti_check_coverage();
    python_check_coverage();
    state_lock();
    check_leaks();
    state_unlock();
}
