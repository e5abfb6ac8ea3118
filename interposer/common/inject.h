/* --inject: which calls are made to fail, and with what. The value is a list, such as "alloc:3,cudaMemcpy:2+=700":
 *
 *     WHAT[:N[+]][=STATUS]    WHAT is `alloc` or a runtime or driver function; N counts its calls in each process
 *
 * This is linked into the launcher, which checks the value, and into the guard, whose preloaded hooks obey it. */
#ifndef INTERPOSER_COMMON_INJECT_H
#define INTERPOSER_COMMON_INJECT_H

#include "rules/api.h"

/* Sets the process's plan. Returns NULL, or one sentence on what is wrong with the value. Call it once. */
const char *inject_configure(const char *specification);

/* Counts one of the program's calls. If the result is not 0, the hook returns that status without making the call. */
int inject_failure(const ApiFunction *function);

/* Takes the status of a call that was made, and gives the one to return. It differs only for cudaGetLastError and
 * cudaPeekAtLastError, since the runtime never saw the injected failure. */
int inject_result(const ApiFunction *function, int status);

#endif
