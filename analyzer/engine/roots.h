/* One run of the engine, from a function that no other is running. */
#ifndef ANALYZER_ENGINE_ROOTS_H
#define ANALYZER_ENGINE_ROOTS_H

#include "analyzer/engine/state/run.h"

typedef struct {
    Engine *engine;
    Lockstep lockstep;
    GPtrArray *states;
} Root;

void root_begin(Root *root, Engine *engine, RootKind kind, const IrFunction *function);
/* Replaces the states by those that return from the function, each with its result. Missing arguments are unknown. */
void root_run(Root *root, GPtrArray *states, const IrFunction *function, const Value *arguments, uint32_t count,
              Value result_address);
/* The paths end well, so what they have lost counts. Empties the array. */
void root_finish_paths(Root *root, GPtrArray *states);
void root_end(Root *root);
/* An object about which nothing is known. */
Value root_new_object(Root *root);

#endif
