/* What the files for PyTorch's blocks and for its operators share. */
#ifndef INTERPOSER_PYTHON_TORCH_H
#define INTERPOSER_PYTHON_TORCH_H

#include "interposer/common/guest.h"

#include <stdatomic.h>
#include <stdint.h>

extern atomic_bool torch_is_attached;
extern THREAD_LOCAL uintptr_t torch_newest_block; /* whose size has not been trimmed to its tensor's */

/* Turns the observer of operators on, if it is off. */
void torch_keep_observing(void);

#endif
