/* Marks the unknowns that a library's caller chooses, apart from those that the engine merely could not work out. */
#ifndef ANALYZER_ENGINE_STATE_INPUTS_H
#define ANALYZER_ENGINE_STATE_INPUTS_H

#include "analyzer/engine/state/run.h"

/* For a root's argument, or what is loaded from the caller's memory. `name` may be NULL. */
void input_mark(Engine *engine, Value value, const IrType *type, const char *name);
/* For a number that is stored in a variable. */
void input_name(Engine *engine, Value value, const char *name);
/* For an argument of a function that launches kernels, whose longer name for it says more. */
void input_rename(Engine *engine, Value value, const char *name);
/* An input that the term is made of, of this kind or a later one, also inside its operations; or NULL. */
const Symbol *input_within(const Terms *terms, Term term, Input least);

#endif
