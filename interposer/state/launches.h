/* The last launches, with their arguments: a kernel's fault shows only in the status of some later call. */
#ifndef INTERPOSER_STATE_LAUNCHES_H
#define INTERPOSER_STATE_LAUNCHES_H

#include "interposer/state/call.h"

typedef struct {
    const ApiFunction *function;
    const Kernel *kernel; /* NULL for a graph */
    Moment moment;
    StackId stack;
    int thread, device;
    bool explained;
    size_t bytes; /* of `arguments`, which holds those that fit, at their offsets */
    uintptr_t arguments[LAUNCH_WORDS];
} PastLaunch;

void launches_describe(PastLaunch *past, Call *call, Moment moment);
void launches_add(Call *call, Moment moment);
/* Without its arguments, unless the caller fills them in. */
PastLaunch *launches_add_bare(const Thread *thread, const ApiFunction *function, const Kernel *kernel, Moment moment,
                              StackId stack);
/* 0 is the newest. Returns NULL past the oldest that is kept. */
const PastLaunch *launches_back(unsigned age);

#endif
