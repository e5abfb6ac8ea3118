/* The one path of a program's CUDA call, whether a preloaded symbol or CUPTI saw it: decode, check, track.
 *
 *     call = call_open(entry, record);  call_begin(call);  ...the real call...  call_end(call, status);
 *
 * Only a thread's outermost call takes it. Each function keeps errno. */
#ifndef INTERPOSER_HOOKS_CALLS_H
#define INTERPOSER_HOOKS_CALLS_H

#include "interposer/state/call.h"

/* Whether a call needs none of this unless it fails. If so it has begun, and call_end_quietly ends it. Frameworks
 * ask for the current device more often than they make all other calls together. */
bool call_begin_quietly(const Entry *entry);
void call_end_quietly(void);

/* `record` lasts until the call ends. */
Call *call_open(const Entry *entry, const void *record);
void call_begin(Call *call);
void call_end(Call *call, int status);

/* Whether it launches a kernel that needs no check: one of PyTorch's own, in a program with one stream. */
bool call_is_routine(const Call *call);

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
