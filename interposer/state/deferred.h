/* PyTorch's newest blocks, while its operators are skipped. Most are released again before anything asks about memory,
 * and then never reach the state. */
#ifndef INTERPOSER_STATE_DEFERRED_H
#define INTERPOSER_STATE_DEFERRED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Neither needs the lock. If one returns false, the caller turns to deferred_add_now or to the tracker. */
bool deferred_add(uintptr_t start, size_t size);
bool deferred_release(uintptr_t start);
void deferred_add_now(uintptr_t start, size_t size);
/* Hand all to the tracker, or at least the one that holds the address. */
void deferred_flush(void);
void deferred_flush_at(uintptr_t address);

#endif
