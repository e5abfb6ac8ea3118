/* One lock covers all state, and keeps errno. It is never held across the program's CUDA call or while a stack is
 * unwound for a launch, and the driver serialises the calls of a context for far longer than it is held. */
#ifndef INTERPOSER_STATE_LOCK_H
#define INTERPOSER_STATE_LOCK_H

#include "interposer/common/guest.h"

#include <stdbool.h>
#include <stdint.h>

/* What each call writes gets a line of its own, apart from what the hooks of other threads read. */
enum { CACHE_LINE_BYTES = 64 };

void state_lock(void);
void state_unlock(void);
/* The version changes whenever the lock is let go, except by this. See repeats.h. */
void state_unlock_unchanged(void);
uint64_t state_version(void);
/* Whether the calling thread holds the lock or waits for it: a hook that it reaches must then pass the call on. */
bool state_is_mine(void);

#endif
