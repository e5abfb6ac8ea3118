/* Decides what a call does: the callee's body runs, a model stands in for it, or it is treated as unseen code. */
#ifndef ANALYZER_ENGINE_PATHS_INVOKE_H
#define ANALYZER_ENGINE_PATHS_INVOKE_H

#include "analyzer/engine/events/call.h"
#include "analyzer/engine/paths/interpret.h"

enum { MAX_FORWARDED = 24 };

/* Executes a call, a launch or an opaque statement. */
void invoke(const Frame *frame, const IrInstruction *instruction, GPtrArray *states);

/* A call that a model makes on behalf of `outer`. The paths through it are joined again; if none returns, `outer` ends
 * its path. */
Value invoke_from(Call *outer, const IrFunction *function, const Value *arguments, uint32_t count,
                  Value result_address);

#endif
