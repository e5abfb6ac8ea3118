/* The host threads that have called CUDA. */
#ifndef INTERPOSER_STATE_THREADS_H
#define INTERPOSER_STATE_THREADS_H

#include "interposer/state/call.h"
#include "interposer/state/lock.h"

#include <pthread.h>

/* What hooks of the C library need to know of any thread, without making a record for it. */
typedef struct {
    bool in_call;     /* inside a CUDA call, so that whatever it calls is CUDA's business */
    bool was_refused; /* the simulator lacks what that call asks for */
    bool is_drivers;  /* started by the driver, which runs the program's code there only in callbacks */
    bool was_started_by_callback;
    bool was_woken_by_callback; /* until its next CUDA call */
    bool has_signalled;         /* since then, so the callback may no longer be waiting for it */
    bool runs_main;
    bool is_exiting;             /* runs the exit handlers that are older than CUDA's start */
    struct Operation *operation; /* the innermost that it is in, or NULL */
} ThreadRole;

extern THREAD_LOCAL ThreadRole thread_role;

/* The failure that the runtime keeps as the thread's last error. */
typedef struct {
    int status; /* 0 if there is none */
    const ApiFunction *function;
    StackId stack;
    bool tolerated; /* it was no finding */
    bool is_injected;
    StackId launched; /* a later launch, which succeeded */
} Failure;

/* A thread in a call, as a callback that waits for it sees it. */
typedef struct {
    const ApiFunction *function;
    StackId stack;
    pthread_t handle;
    int id, device;
    bool blocks;      /* the call waits for the GPU */
    bool is_summoned; /* a callback started or woke the thread */
} Caller;

typedef struct {
    uintptr_t key;
    const Kernel *kernel;
} RecentKernel;

enum { THREAD_KERNELS = 128 };

typedef struct Repeats Repeats;

struct Thread {
    Thread *next;
    pthread_t handle;
    int id; /* the kernel's */
    bool is_main;
    bool has_selected;
    bool is_capturing;
    Caller calling; /* only for calls that a callback could be waiting for */
    int device;
    uint32_t context;    /* as in Resource */
    uint16_t unselected; /* see Unselected */
    Failure last_error;
    Failure failed_allocation; /* until it allocates again */
    /* Its own default streams are in the map of handles, under the addresses of these. */
    char default_streams[MAX_DEVICES];

    unsigned kernels_epoch;
    RecentKernel kernels[THREAD_KERNELS]; /* found without the lock */

    Repeats *repeats; /* NULL until its first launch */

    Call call;
};

/* Makes the record on first use; the caller does not hold the lock. */
Thread *thread_self(void);
/* The calling thread's record, or NULL; and its current device. */
Thread *thread_known(void);
int thread_device(void);
/* Whether any call at all by the calling thread may be a finding. */
bool thread_is_out_of_place(void);
/* As kernel_find, for a caller that does not hold the lock. */
const Kernel *thread_find_kernel(Thread *thread, uintptr_t key);
Thread *thread_first(void);
/* In a forked child only the calling thread lives on. */
void threads_forget_others(void);

#endif
