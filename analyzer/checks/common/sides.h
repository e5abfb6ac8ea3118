/* The code that lies on one side of a branch and not on the other. */
#ifndef ANALYZER_CHECKS_COMMON_SIDES_H
#define ANALYZER_CHECKS_COMMON_SIDES_H

#include "analyzer/summaries/call_graph.h"

/* A flag for each block of the function: whether only the given side leads to it, without going round a loop. */
bool *blocks_of_side(FunctionInfo *info, const IrBlock *branch, bool taken);

#endif
