/* Whether a program could mean to go on after a call fails, and whether a function can bear being left early. A fix
 * that adds a check is offered only where neither is in doubt. */
#ifndef ANALYZER_CHECKS_FIXES_TOLERANCE_H
#define ANALYZER_CHECKS_FIXES_TOLERANCE_H

#include "analyzer/checks/fixes/success.h"

typedef struct {
    const IrInstruction *call;
    const IrFunction *function; /* the one that holds the call */
} CallSite;

bool failure_may_be_tolerated(const CallGraph *graph, CallSite site);
/* `does` is a set of Doing. */
bool function_can_bear(const CallGraph *graph, const IrFunction *function, unsigned does);

#endif
