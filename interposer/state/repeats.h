/* The launches that a thread has lately made, and in which the checks found nothing.
 *
 * Such a launch changes only the order of work and who has accessed what, and so leaves the state's version as it is.
 * While that lasts, a launch of the same kernel from the same stack, in the same stream and with pointers into the same
 * allocations, would be judged alike, unless it now races. So its accesses are entered from here, if they surely do
 * not. */
#ifndef INTERPOSER_STATE_REPEATS_H
#define INTERPOSER_STATE_REPEATS_H

#include "interposer/state/call.h"

/* Whether this function's launches can be remembered at all. */
bool repeats_are_kept(const Entry *entry);
/* For a call that has been checked and tracked. Returns whether it leaves the version as it is. */
bool repeats_remember(const Call *call);
/* Tracks the launch, if it is a repeat. The caller does not hold the lock. */
bool repeats_submit(Thread *thread, const Entry *entry, const void *record, StackId stack);
void repeats_forget(Thread *thread);

#endif
