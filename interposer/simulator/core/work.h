/* Work that has been submitted and has not completed. It completes when it is waited for or asked about, when a host
 * function is behind it, or, once there are kernels, when nothing has asked for a while. Host functions run at once, on
 * a thread per device. Whatever completes work may let go of the lock, and other threads may change any state
 * meanwhile. */
#ifndef INTERPOSER_SIMULATOR_CORE_WORK_H
#define INTERPOSER_SIMULATOR_CORE_WORK_H

#include "interposer/simulator/core/operation.h"

/* Numbers work in the order of its submission. 0 is work that is always complete. */
typedef uint64_t Ticket;

typedef struct {
    Context *context;
    Ticket previous;    /* in its stream */
    Ticket awaited;     /* an event's work */
    Ticket legacy;      /* the legacy stream's last work, for a blocking stream and for that stream itself */
    bool blocks_legacy; /* later work in the legacy stream waits for this */
    bool is_legacy;
} Order;

/* `staging`, which may be NULL, is freed when the work is complete. */
Ticket work_submit(const Operation *operation, Order order, void *staging);
bool work_is_complete(Ticket ticket);

/* Completes the work and all before it, unless a host function or a kernel that polls is in the way. Returns whether it
 * did. */
bool work_advance(Ticket ticket);
/* These wait for those too. NULL means every context. */
void work_finish(Ticket ticket);
void work_finish_context(const Context *context);
void work_advance_all(void);
/* At the end of a call: completes the older half of a long queue. */
void work_bound_queue(void);

#endif
