/* --trace: prints each instruction of one function with what every path makes of it, for whoever debugs a miss. */
#ifndef ANALYZER_ENGINE_PATHS_TRACE_H
#define ANALYZER_ENGINE_PATHS_TRACE_H

#include "analyzer/engine/paths/interpret.h"

bool trace_is_on(const Frame *frame);
void trace_entry(const Frame *frame, const GPtrArray *states);
/* After the instruction has run. */
void trace_instruction(const Frame *frame, const IrInstruction *instruction, const GPtrArray *states);

#endif
