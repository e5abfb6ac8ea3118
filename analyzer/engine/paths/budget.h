/* Which calls are worth their cost. Cheap ones always run. A costly or recursive one runs a few times in each root, and
 * after that only when it is handed CUDA memory in a way that it has not met. If even that cannot be afforded, the call
 * is named as a gap. */
#ifndef ANALYZER_ENGINE_PATHS_BUDGET_H
#define ANALYZER_ENGINE_PATHS_BUDGET_H

#include "analyzer/engine/events/call.h"

bool budget_admits(const Call *call, FunctionInfo *callee);

/* Whether the launch at the current site should have its kernel run. The first few on each way there do. */
bool budget_admits_kernel(Engine *engine);

#endif
