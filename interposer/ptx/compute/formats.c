#include "interposer/ptx/compute/formats.h"

#include <math.h>

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023 };

typedef struct {
    int exponent_bits, fraction_bits;
    int padding; /* unused low bits */
} Format;

static Format format_of(Type type) {
    switch (type) {
    case TYPE_F16: return (Format){5, 10, 0};
    case TYPE_BF16: return (Format){8, 7, 0};
    case TYPE_TF32: return (Format){8, 10, 13};
    case TYPE_E4M3: return (Format){4, 3, 0};
    case TYPE_E5M2: return (Format){5, 2, 0};
    case TYPE_F64: return (Format){11, DOUBLE_FRACTION, 0};
    default: return (Format){8, 23, 0};
    }
}

static int lowest_exponent(Format format) {
    return 2 - (1 << (format.exponent_bits - 1));
}

static double power_of_two(int exponent) {
    return double_of((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION);
}

/* The first pattern above the finite numbers. e4m3 has no infinity, and one NaN. */
static uint64_t beyond_finite(Type type, Format format) {
    return type == TYPE_E4M3 ? 0x7f : low_bits(UINT64_MAX, format.exponent_bits) << format.fraction_bits;
}

Rounding rounding_of(const Instruction *instruction) {
    return has(instruction, WORD_rz) || has(instruction, WORD_rzi)   ? ROUND_ZERO
           : has(instruction, WORD_rm) || has(instruction, WORD_rmi) ? ROUND_DOWN
           : has(instruction, WORD_rp) || has(instruction, WORD_rpi) ? ROUND_UP
           : has(instruction, WORD_rna)                              ? ROUND_AWAY
                                                                     : ROUND_NEAREST;
}

double real_decode(Type type, uint64_t bits) {
    if (type == TYPE_F32 || type == TYPE_F64)
        return type == TYPE_F32 ? float_of(bits) : double_of(bits);
    Format format = format_of(type);
    int width = format.exponent_bits + format.fraction_bits;
    uint64_t magnitude = low_bits(bits >> format.padding, width), exponent = magnitude >> format.fraction_bits;
    double sign = bits >> format.padding >> width & 1 ? -1 : 1;
    if (magnitude >= beyond_finite(type, format))
        return copysign(low_bits(magnitude, format.fraction_bits) ? NAN : INFINITY, sign);
    int steps = exponent ? (int)exponent - 1 : 0;
    return sign * (double)(magnitude - ((uint64_t)steps << format.fraction_bits)) *
           power_of_two(steps + lowest_exponent(format) - format.fraction_bits);
}

static bool rounds_outwards(Rounding rounding, bool is_negative) {
    return rounding == (is_negative ? ROUND_DOWN : ROUND_UP);
}

static uint64_t round_magnitude(Format format, uint64_t bits, Rounding rounding) {
    int field = (int)low_bits(bits >> DOUBLE_FRACTION, 11), exponent = field - DOUBLE_BIAS;
    uint64_t significand = low_bits(bits, DOUBLE_FRACTION) | (uint64_t)(field != 0) << DOUBLE_FRACTION;
    int steps = exponent - lowest_exponent(format);
    int dropped = (int)least((uint64_t)(DOUBLE_FRACTION - format.fraction_bits - (steps < 0 ? steps : 0)), 63);
    uint64_t kept = significand >> dropped, rest = low_bits(significand, dropped), half = UINT64_C(1) << (dropped - 1);
    bool goes_up = rounding == ROUND_NEAREST ? rest + (kept & 1) > half
                   : rounding == ROUND_AWAY  ? rest >= half
                                             : rest && rounds_outwards(rounding, bits >> 63);
    return ((uint64_t)(steps > 0 ? steps : 0) << format.fraction_bits) + kept + goes_up;
}

uint64_t real_encode(Type type, double value, Rounding rounding, bool stays_finite) {
    uint64_t bits = bits_of_double(value);
    if (type == TYPE_F64)
        return bits;
    Format format = format_of(type);
    int width = format.exponent_bits + format.fraction_bits;
    if (isnan(value))
        return low_bits(UINT64_MAX, width) << format.padding;
    uint64_t magnitude = round_magnitude(format, bits, rounding), beyond = beyond_finite(type, format);
    bool overflows =
        isinf(value) || rounding == ROUND_NEAREST || rounding == ROUND_AWAY || rounds_outwards(rounding, bits >> 63);
    magnitude = least(magnitude, overflows && !stays_finite ? beyond : beyond - 1);
    return (bits >> 63 << width | magnitude) << format.padding;
}

uint64_t real_narrow_nan(Type type, uint64_t bits) {
    Format format = format_of(type);
    uint64_t payload = low_bits(bits | UINT64_C(1) << (DOUBLE_FRACTION - 1), DOUBLE_FRACTION) >>
                       (DOUBLE_FRACTION - format.fraction_bits);
    return bits >> 63 << (format.exponent_bits + format.fraction_bits) | beyond_finite(type, format) | payload;
}

uint64_t real_flush(Type type, uint64_t bits) {
    Format format = format_of(type);
    int fraction = format.fraction_bits + format.padding;
    return low_bits(bits >> fraction, format.exponent_bits) ? bits : bits >> fraction << fraction;
}

/* In a conversion, .ftz is about the f32 side only, and the card ignores it on the way to a half. */
static bool flushes(const Instruction *instruction, Type type) {
    return has(instruction, WORD_ftz) &&
           (!instruction_is(instruction, "cvt") || (type == TYPE_F32 && instruction->types[0] != TYPE_F16));
}

double real_source(const Instruction *instruction, Type type, uint64_t bits) {
    return real_decode(type, flushes(instruction, type) ? real_flush(type, bits) : bits);
}

uint64_t real_result(const Instruction *instruction, Type type, double value) {
    if (has(instruction, WORD_sat))
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if (has(instruction, WORD_relu) && value <= 0)
        value = 0;
    uint64_t bits = real_encode(type, value, rounding_of(instruction), has(instruction, WORD_satfinite));
    if (!flushes(instruction, type))
        return bits;
    /* What only the coarse steps of subnormal numbers would round up to a normal one is flushed too. */
    double smallest = power_of_two(lowest_exponent(format_of(type)));
    bool is_tiny =
        fabs(value) < smallest &&
        fabs(real_decode(type, real_encode(type, 2 * value, rounding_of(instruction), false))) < 2 * smallest;
    return is_tiny ? real_encode(type, copysign(0, value), ROUND_NEAREST, false) : bits;
}

double real_sticky_sum(double a, double b) {
    double sum = a + b, from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    uint64_t bits = bits_of_double(sum);
    if (!isfinite(sum) || error == 0 || bits & 1)
        return sum;
    return double_of((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}
