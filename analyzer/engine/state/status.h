/* Follows the statuses that CUDA calls return. A status is an unknown like any other, so a check is recognised by what
 * it does: it branches on the status, or hands it to code that may. */
#ifndef ANALYZER_ENGINE_STATE_STATUS_H
#define ANALYZER_ENGINE_STATE_STATUS_H

#include "analyzer/engine/state/run.h"

/* Whether any path looks at the status of one call in one context. */
typedef struct {
    Site site; /* first, as the key */
    const IrInstruction *instruction;
    const ApiFunction *api; /* may be NULL */
    const char *callee;     /* or the kernel */
    bool is_runtime;        /* it returns a cudaError_t */
    bool is_read;
    bool is_covered;  /* by a later check of the last error */
    bool is_asserted; /* it is looked at inside assert() */
    /* The outermost call of the user's own that returned it. */
    Site returned_at;
    const IrInstruction *returning_call;
    const char *returning_callee;
} StatusUse;

/* One execution of a call. */
typedef struct Status {
    StatusUse *use;
    Symbol *symbol;
    Region *made;         /* what does not exist if the call failed */
    Value made_at;        /* where it was stored */
    Value queried;        /* the stream or event that has finished if the call succeeded */
    Term verdict;         /* what a check without source gave for it; likely to be 0 after a failure */
    PathList *covers;     /* of StatusUse */
    uint32_t covers_from; /* for the last error: the first region made since it was cleared */
} Status;

typedef void StatusVisitor(Status *status, void *data);
/* Visits the statuses that a number was computed from. `depth` is 0. */
void status_visit(const Engine *engine, Term term, StatusVisitor *visit, void *data, int depth);
void status_mark_seen(Engine *engine, Term term);
void status_mark_asserted(Engine *engine, Term term);
/* For code that may be a check of the last error. */
void status_cover_all(State *state);

#endif
