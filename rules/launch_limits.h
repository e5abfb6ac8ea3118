/* What a launch may ask for, on every card that CUDA 12 and 13 support. */
#ifndef RULES_LAUNCH_LIMITS_H
#define RULES_LAUNCH_LIMITS_H

#include <stdint.h>

enum { MAX_THREADS = 1024 };               /* in a block */
enum { DEFAULT_SHARED_LIMIT = 48 * 1024 }; /* until the program raises it for a kernel */

static const int64_t BLOCK_LIMITS[] = {MAX_THREADS, MAX_THREADS, 64};
static const int64_t GRID_LIMITS[] = {INT32_MAX, 65535, 65535};

#endif
