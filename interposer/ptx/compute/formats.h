/* Floating-point numbers of every width, as bits and as the doubles that hold each of them exactly. */
#ifndef INTERPOSER_PTX_COMPUTE_FORMATS_H
#define INTERPOSER_PTX_COMPUTE_FORMATS_H

#include "interposer/ptx/program/instruction.h"

#include <string.h>

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_ZERO, ROUND_AWAY /* from a tie */ } Rounding;

static inline float float_of(uint64_t bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static inline double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

Rounding rounding_of(const Instruction *instruction);

double real_decode(Type type, uint64_t bits);
/* A NaN of any type but f64 comes out as the card's one. With `stays_finite`, overflow gives the largest number. */
uint64_t real_encode(Type type, double value, Rounding rounding, bool stays_finite);
/* A double's NaN keeps its sign and what fits of its payload. */
uint64_t real_narrow_nan(Type type, uint64_t bits);
/* A subnormal number becomes a zero of its sign. */
uint64_t real_flush(Type type, uint64_t bits);
/* A source of the instruction, and its result, with what its words ask for. */
double real_source(const Instruction *instruction, Type type, uint64_t bits);
uint64_t real_result(const Instruction *instruction, Type type, double value);

/* Makes the last bit of a rounded sum say that it was inexact, so that rounding it again, to fewer bits, is right. */
double real_sticky_sum(double a, double b);

#endif
