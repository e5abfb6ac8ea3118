/* The IR as text, for people who work on the analyzer. */
#ifndef ANALYZER_IR_PRINT_H
#define ANALYZER_IR_PRINT_H

#include "analyzer/ir/ir.h"

#include <stdio.h>

void ir_print(FILE *out, const IrUnit *unit);

void ir_print_instruction(FILE *out, const IrFunction *function, const IrInstruction *instruction);

#endif
