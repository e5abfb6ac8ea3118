/* Gives a pointer whose making no path has seen the space that the whole project says its place holds. */
#ifndef ANALYZER_ENGINE_STATE_PRESUME_H
#define ANALYZER_ENGINE_STATE_PRESUME_H

#include "analyzer/engine/state/run.h"

/* `holding` may be NULL. Does nothing unless the value is an unknown pointer. */
void presume(const State *state, Value value, const Holding *holding);
/* The holding of the pointer at a byte offset of a record, and that pointer's type. Both may be NULL. */
const Holding *holding_at(const Engine *engine, const IrType *record, int64_t offset, const IrType **type);
/* Another pointer, which may be to anything of the same space and origin. */
Value pointer_like(Engine *engine, const Region *model);

/* Paths may take one unknown object for different classes, and what is presumed of a field of one must not stick to
 * the field that another has in its place. `value` is an unknown pointer that was loaded from `address`. */
Value presume_apart(const State *state, Value value, Value address, const char *field);

#endif
