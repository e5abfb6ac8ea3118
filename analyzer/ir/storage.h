/* For those who build a unit. */
#ifndef ANALYZER_IR_STORAGE_H
#define ANALYZER_IR_STORAGE_H

#include "analyzer/ir/ir.h"

IrUnit *ir_unit_new(void);
/* Zeroed memory that lives as long as the unit; NULL for no elements. */
void *ir_allocate(IrUnit *unit, size_t count, size_t size);
void *ir_duplicate(IrUnit *unit, const void *elements, size_t count, size_t size);

/* The interned strings of a set, sorted. */
IrNames ir_names(IrUnit *unit, GHashTable *set);

#endif
