/* Calls that CUPTI reports: those of a statically linked runtime, of libraries with a runtime of their own, and of
 * programs that look the driver's functions up. */
#ifndef INTERPOSER_HOOKS_CUPTI_H
#define INTERPOSER_HOOKS_CUPTI_H

#include <stdbool.h>

/* Returns dlopen's handle of a CUPTI for a driver of this major version, or NULL. */
void *cupti_open_library(int driver_major);
/* Whether the driver was not told to load this library, or the program has taken that back. */
bool cupti_was_kept_out(void);
/* At exit: says so if CUPTI was wanted and the driver never offered it. */
void cupti_check_coverage(void);

#endif
