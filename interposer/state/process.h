/* Facts about the process as a whole, and its devices. */
#ifndef INTERPOSER_STATE_PROCESS_H
#define INTERPOSER_STATE_PROCESS_H

#include "interposer/state/lock.h"
#include "interposer/state/order.h"
#include "interposer/state/resource.h"

#include <stdatomic.h>

/* A thread that worked on the default device without having selected one. */
typedef struct {
    const ApiFunction *function; /* its first such call */
    StackId stack;
    int thread;
    bool is_main;
    bool selected_later;
    StackId selection; /* where, if it did */
} Unselected;

enum { UNSELECTED_KEPT = 1024 };

typedef struct {
    atomic_bool unloaded; /* the exit handlers that were registered after CUDA started have run */
    uintptr_t exit_frame; /* then, where the exiting thread's live stack begins */
    atomic_bool started;
    atomic_bool allows_shortcuts; /* it has started, and no option needs each call */
    StackId first_call;
    bool forked; /* from a process in which CUDA had started */
    StackId fork;
    int fault; /* the status of a kernel's fault, which every later call returns */

    uint64_t peers[MAX_DEVICES]; /* bit N: may use device N's memory */
    bool pools_are_shared;
    int other_device; /* the last device but 0 that a thread selected, or 0 */
    StackId other_selection;

    StackId last_callback;  /* where a host function was last enqueued */
    bool graphs_hide_order; /* some graph records an event, waits for one or calls the host */
    bool graphs_were_edited;
    bool capture_was_broken;

    atomic_bool has_streams;   /* that no library made for itself */
    atomic_bool has_resources; /* that the program's own code made, and so may leak */
    atomic_bool runs_python;
    atomic_bool skips_operators; /* PyTorch's kernels are not looked into, while there is one stream */

    _Alignas(CACHE_LINE_BYTES) uint64_t work; /* how many kernels, copies and graphs have been queued */
    Moment last_skipped;                      /* the last launch while operators were skipped */
    StackId last_skipped_at;

    int unselected_count;
    Unselected unselected[UNSELECTED_KEPT + 1]; /* from 1 */
} Process;

extern Process process;

#endif
