/* What stream callbacks are waiting for, and the calls of the threads that they have started. */
#ifndef INTERPOSER_STATE_CALLBACKS_H
#define INTERPOSER_STATE_CALLBACKS_H

#include "interposer/state/threads.h"

typedef enum { WAIT_JOIN, WAIT_LOCK, WAIT_CONDITION } WaitKind;

typedef struct Wait {
    WaitKind kind;
    pthread_t joined;
    const pthread_mutex_t *lock;
    StackId stack;
    struct Wait *older;
} Wait;

/* The kernel's id of the thread that holds a lock, or 0. */
static inline int callbacks_owner_of(const pthread_mutex_t *lock) {
    return __atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED);
}

/* The record is the caller's, and lasts until the wait ends. */
void callbacks_begin_wait(Wait *wait);
void callbacks_end_wait(const Wait *wait);
const Wait *callbacks_newest_wait(void);
/* Needs no lock. */
bool callbacks_are_waiting(void);

Caller caller_of(Call *call);
/* Around each call. A callback may begin to wait for a thread during its call, or join it afterwards. */
void callbacks_track_before(Call *call);
void callbacks_track_after(Call *call);
/* The finished calls of a thread that a callback started: the first after `previous`, which may be NULL. They are
 * forgotten when a join of that thread ends. */
const Caller *callbacks_past_call(pthread_t thread, const Caller *previous);

#endif
