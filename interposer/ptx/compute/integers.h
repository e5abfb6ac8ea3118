/* Integers of every type, as the numbers that they stand for. */
#ifndef INTERPOSER_PTX_COMPUTE_INTEGERS_H
#define INTERPOSER_PTX_COMPUTE_INTEGERS_H

#include "interposer/ptx/program/instruction.h"

#include <string.h>

typedef __int128 Wide;

static inline Wide integer_value(Type type, uint64_t bits) {
    bits = type_extend(type, bits);
    return type_is_signed(type) ? (Wide)(int64_t)bits : (Wide)bits;
}

/* The nearest number that the type has. */
static inline uint64_t integer_clamp(Type type, Wide value) {
    Wide most = ((Wide)1 << (type_bits(type) - type_is_signed(type))) - 1,
         lowest = type_is_signed(type) ? -most - 1 : 0;
    return (uint64_t)(value > most ? most : value < lowest ? lowest : value);
}

/* By the comparison among the instruction's words. */
bool integers_compare(const Instruction *instruction, Wide a, Wide b);

#endif
