/* A unit as bytes, for workers, the cache and shards. */
#ifndef ANALYZER_IR_SERIALIZE_H
#define ANALYZER_IR_SERIALIZE_H

#include "analyzer/ir/ir.h"

#include <stdio.h>

GBytes *ir_serialize(const IrUnit *unit);
/* Trusts nothing: a unit that it returns has every index in range and every required pointer set. */
IrUnit *ir_deserialize(GBytes *bytes, GError **error);
/* For people who work on the analyzer. */
void ir_print(FILE *out, const IrUnit *unit);

void ir_print_instruction(FILE *out, const IrFunction *function, const IrInstruction *instruction);

#endif
