/* Runs a function's blocks and loops for a set of paths. */
#ifndef ANALYZER_ENGINE_PATHS_INTERPRET_H
#define ANALYZER_ENGINE_PATHS_INTERPRET_H

#include "analyzer/engine/state/run.h"
#include "analyzer/summaries/call_graph.h"

/* One running call. Its temporaries begin at `base` in each state, and are followed by the address of its result. */
typedef struct {
    Engine *engine;
    const Context *context;
    const IrFunction *function;
    const Flow *flow;
    uint32_t base;
    GPtrArray **waiting; /* the states at the entry of each block */
    GPtrArray *returned;
    GPtrArray *thrown;
    uint64_t first_change; /* Engine.ownership_changes on entry */
    uint32_t *first_roots; /* as in Progress */
} Frame;

/* Gives a state the frame of a call that is about to run. Missing arguments are unknown. */
void interpret_enter(State *state, const Context *context, const Value *arguments, uint32_t count,
                     Value result_address);
/* Replaces the entered states by those that return. Those that throw to a handler are added to Engine.thrown. */
void interpret(Engine *engine, const Context *context, GPtrArray *states);

/* Starts a lockstep, and returns the one to restore at its end. */
Lockstep *lockstep_begin(Engine *engine, Lockstep *lockstep, Site site, const GPtrArray *states);
State *lockstep_select(Lockstep *lockstep, uint32_t index);
void lockstep_end(Engine *engine, Lockstep *previous);

Value frame_operand(const Frame *frame, State *state, const IrOperand *operand);
void frame_set_result(const Frame *frame, State *state, const IrInstruction *instruction, Value value);

#endif
