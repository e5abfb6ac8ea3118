/* Python programs reach pinned memory by plain loads and stores, which show in no call. So the pages of a copy that
 * nothing has waited for are protected: the card does not notice, and the host faults. That costs two system calls, so
 * only the first copies from each place are watched. */
#ifndef INTERPOSER_STATE_WATCHES_H
#define INTERPOSER_STATE_WATCHES_H

#include "interposer/state/call.h"

void watches_add(Call *call, const Use *use, Moment moment);
/* Those whose copies are known to be done, or all. */
void watches_end_finished(bool all);

/* The watched copy that the host must not meet with this access, or NULL. */
const Access *watches_conflict(uintptr_t address, size_t bytes, bool writes);
/* Whether a fault at the address may be a watch's, also one that has just ended. */
bool watches_explain_fault(uintptr_t address);
/* Lets an access go ahead. */
void watches_give_way(uintptr_t address, size_t bytes, bool writes);
/* A system call fails on a protected page, and may still be running when the next copy begins. The second function is
 * for a caller that does not hold the lock, and may follow any call. */
void watches_begin_system_call(uintptr_t address, size_t bytes);
void watches_end_system_call(void);

#endif
