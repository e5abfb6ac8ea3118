/* A unit as bytes, for workers, the cache and shards. */
#ifndef ANALYZER_IR_SERIALIZE_H
#define ANALYZER_IR_SERIALIZE_H

#include "analyzer/ir/ir.h"

GBytes *ir_serialize(const IrUnit *unit);
/* Trusts nothing: a unit that it returns has every index in range and every required pointer set. */
IrUnit *ir_deserialize(GBytes *bytes, GError **error);
#endif
