/* What each instruction does to a set of paths. */
#ifndef ANALYZER_ENGINE_PATHS_EXECUTE_H
#define ANALYZER_ENGINE_PATHS_EXECUTE_H

#include "analyzer/engine/events/call.h"
#include "analyzer/engine/paths/interpret.h"

/* Replaces the states by those that go on after the instruction. */
void execute(const Frame *frame, const IrInstruction *instruction, GPtrArray *states);

/* The host reads or writes through a pointer; `through` names the library function that does, or is NULL. */
void host_touch(State *state, Argument pointer, bool writes, const char *through);

#endif
