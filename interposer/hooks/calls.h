/* The one path of a program's CUDA call, whether a preloaded symbol or CUPTI saw it: decode, check, track.
 *
 *     call = call_open(entry, record, 0);  call_begin(call);  ...the real call...  call_end(call, status);
 *
 * Only a thread's outermost call takes it, and only if shortcuts.h has no other. Each function keeps errno. */
#ifndef INTERPOSER_HOOKS_CALLS_H
#define INTERPOSER_HOOKS_CALLS_H

#include "interposer/state/call.h"

/* `record` lasts until the call ends. `stack` may be 0. */
Call *call_open(const Entry *entry, const void *record, StackId stack);
void call_begin(Call *call);
void call_end(Call *call, int status);

/* Between call_open and call_begin: whether it launches a kernel that is seen for the first time, and the answer to
 * that. `handle` is the driver's, or 0 if there is none. `symbol` is CUPTI's name for it, or NULL. */
static inline bool call_lacks_kernel(const Call *call) {
    return call->work == API_LAUNCH && !call->launch.kernel;
}
/* The driver describes a kernel only in a context, which the launch itself may create. Whether call_begin can wait for
 * that: not if the launch's stream may crash it. */
bool call_can_wait_for_kernel(const Call *call);
void call_learn_kernel(Call *call, uintptr_t handle, const char *symbol);

#endif
