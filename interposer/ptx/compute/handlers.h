/* What the decoder asks of the code that computes. */
#ifndef INTERPOSER_PTX_COMPUTE_HANDLERS_H
#define INTERPOSER_PTX_COMPUTE_HANDLERS_H

#include "interposer/ptx/program/program.h"

/* Each ends in a zeroed row. */
extern const Form integer_forms[], bit_forms[], real_forms[], comparison_forms[], conversion_forms[];

/* The loops that can carry out a mnemonic for all lanes at once; and of those the one that suits the operands, or else
 * run_by_lane. */
uint64_t vectors_named(Text mnemonic);
Handler *vectors_choose(const Instruction *instruction);
Handler run_by_lane;

#endif
