/* The faults that state/watches.h brings about. */
#ifndef INTERPOSER_HOOKS_LIBC_WATCH_FAULTS_H
#define INTERPOSER_HOOKS_LIBC_WATCH_FAULTS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* In the handler: whether the fault is one on a watched page. The instruction is then to run again. */
bool watch_faults_resume(uintptr_t address, const ucontext_t *context);

#endif
