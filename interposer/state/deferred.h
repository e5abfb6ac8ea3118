/* PyTorch's newest blocks, while its operators are skipped. Most are released again before anything asks about memory,
 * and then never reach the state. */
#ifndef INTERPOSER_STATE_DEFERRED_H
#define INTERPOSER_STATE_DEFERRED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Neither needs the lock. If one returns false, the caller tells the tracker itself. */
bool deferred_add(uintptr_t start, size_t size);
bool deferred_release(uintptr_t start);
/* Hands all to the tracker. */
void deferred_flush(void);

#endif
