/* Calls that reach this library because it is preloaded in front of a shared cudart or the driver. */
#ifndef INTERPOSER_HOOKS_PRELOAD_H
#define INTERPOSER_HOOKS_PRELOAD_H

#include "interposer/state/call.h"

/* No preloaded function takes a floating-point argument, or more than these words. */
#ifdef __x86_64__
enum { REGISTER_WORDS = 6, STACK_WORDS = 10 };
#else
enum { REGISTER_WORDS = 8, STACK_WORDS = 10 };
#endif

typedef struct {
    const char *name;
    int runtime_major;           /* 0 for the driver's */
    atomic_bool is_in_registers; /* all its parameters, and they are few */
    const Entry *_Atomic entry;
    void *_Atomic next;
} Symbol;

/* The trampoline's frame and, above it, the arguments that the caller put on the stack. */
typedef struct {
    uint64_t registers[REGISTER_WORDS];
    uint64_t padding;
    const void *caller;
    uint64_t stack[STACK_WORDS];
} Arguments;

int preload_call(Symbol *symbol, const Arguments *arguments);

#endif
