/* From a statement to an instruction. */
#ifndef INTERPOSER_PTX_DECODE_DECODER_H
#define INTERPOSER_PTX_DECODE_DECODER_H

#include "interposer/ptx/program/instruction.h"

typedef struct {
    Arena *lasting, *scratch;
    Table mnemonics; /* to an Instruction without terms */
    Body *body;
    uint32_t carry; /* the register that stands for the carry flag, plus one */
} Decoder;

/* What cannot be decoded becomes an instruction that stops the kernel, should a thread reach it. */
Instruction instruction_decode(Decoder *decoder, const Statement *statement);
void instruction_refuse(Instruction *instruction, const char *what);

#endif
