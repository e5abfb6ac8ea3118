/* The operators that a thread is in, with their operands. Only the innermost is credited with a launch: zeros_like
 * reads nothing, though it takes a tensor, and the fill_ inside it writes one. */
#ifndef INTERPOSER_PYTHON_OPERATORS_H
#define INTERPOSER_PYTHON_OPERATORS_H

#include "interposer/state/operation.h"

/* What an operand is a view of. */
typedef struct {
    const void *object;
    uintptr_t storage;
    size_t storage_bytes;
} Origin;

typedef struct {
    Operation operation;
    Origin *origins;   /* parallel to its touches */
    const void *token; /* tells its end from another's */
    int room;          /* for operands */
    bool is_nested;
    int first_operands, inputs; /* how many come from its first argument, and from all */
} Operator;

/* NULL if there is no room for it. */
Operator *operator_begin(const void *token, const char *name);
/* The innermost, if it began with this token. */
Operator *operator_ending(const void *token);
void operator_add(Operator *open, Touch touch, Origin origin);
/* Checks and tracks it, if it has launched anything. */
void operator_end(Operator *open);

#endif
