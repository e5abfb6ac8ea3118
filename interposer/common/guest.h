/* For code that runs as a guest in someone's process. */
#ifndef INTERPOSER_COMMON_GUEST_H
#define INTERPOSER_COMMON_GUEST_H

#include <errno.h>

/* The library is loaded at start-up, so its thread-local variables need neither a call nor an allocation. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline void restore_errno(const int *saved) {
    errno = *saved;
}

/* Until the end of the block. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

#endif
