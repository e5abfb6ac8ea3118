/* What the code around a call does with its status, by following the IR from the call with the status fixed. */
#ifndef ANALYZER_CHECKS_FIXES_SUCCESS_H
#define ANALYZER_CHECKS_FIXES_SUCCESS_H

#include "analyzer/summaries/call_graph.h"

typedef enum {
    DOES_SOMETHING = 1 << 0, /* a call or a store that can be noticed; also whatever could not be followed */
    DOES_RETURN = 1 << 1,
    DOES_THROW = 1 << 2,
    DOES_END_PROCESS = 1 << 3,
} Doing;

typedef struct {
    const IrInstruction *call;
    const IrFunction *function; /* the one that holds the call */
    uint32_t first_line;        /* of the statement that wraps it */
    uint32_t last_line;
} WrappedCall;

/* A set of Doing, for the statement's own code before and after the call. */
unsigned wrapped_call_does(const CallGraph *graph, const WrappedCall *wrapped, bool succeeds);

#endif
