/* A driver launch may give its kernel's arguments as one buffer. */
#ifndef INTERPOSER_COMMON_PACKED_ARGUMENTS_H
#define INTERPOSER_COMMON_PACKED_ARGUMENTS_H

#include <cuda.h>

static inline const char *packed_arguments(void *const *extra) {
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            return extra[1];
    return NULL;
}

#endif
