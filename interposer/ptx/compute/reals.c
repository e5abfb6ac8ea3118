/* Floating-point arithmetic. Every type is worked in double, in the instruction's rounding mode, and then rounded to
 * its own width. That is exact for all but a fused product, since a double has over twice the bits of a float. An
 * approximate instruction gets the accurate result. */
#include "interposer/ptx/compute/formats.h"

#include <math.h>

typedef double Formula(const Instruction *instruction, const double *x);

static uint64_t apply(const Instruction *instruction, const uint64_t *in, Formula *formula) {
    Type element = type_element(instruction->types[0]);
    uint64_t result = 0;
    for (unsigned shift = 0; shift < type_bits(instruction->types[0]); shift += type_bits(element)) {
        double x[MOST_SOURCES] = {0};
        for (uint32_t i = 0; i < source_count(instruction); i++)
            x[i] = real_source(instruction, element, in[i] >> shift);
        result |= real_result(instruction, element, formula(instruction, x)) << shift;
    }
    return result;
}

#define FORMULA(name, expression)                                                                                      \
    static double name##_formula(const Instruction *instruction, const double *x) {                                    \
        (void)instruction;                                                                                             \
        return expression;                                                                                             \
    }                                                                                                                  \
    static uint64_t name(const Instruction *instruction, const uint64_t *in) {                                         \
        return apply(instruction, in, name##_formula);                                                                 \
    }

/* The product of two narrower numbers is exact in a double, and rounding twice in one direction does no harm. */
static double fuse(const Instruction *instruction, const double *x) {
    bool needs_sticky = instruction->types[0] != TYPE_F64 && rounding_of(instruction) == ROUND_NEAREST;
    return needs_sticky ? real_sticky_sum(x[0] * x[1], x[2]) : fma(x[0], x[1], x[2]);
}

/* The card multiplies by a reciprocal, which is flushed. */
static double quotient(const Instruction *instruction, double a, double b) {
    return has(instruction, WORD_approx) && fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
}

/* -0 is less than +0. */
static double extreme(const Instruction *instruction, double a, double b, bool wants_least) {
    bool differ_in_sign = !signbit(a) != !signbit(b);
    if (has(instruction, WORD_xorsign))
        a = fabs(a), b = fabs(b);
    if (has(instruction, WORD_NaN) && (isnan(a) || isnan(b)))
        return NAN;
    bool is_less = a < b || (a == b && signbit(a));
    double chosen = isnan(a) ? b : isnan(b) || is_less == wants_least ? a : b;
    return has(instruction, WORD_xorsign) && differ_in_sign ? -chosen : chosen;
}

FORMULA(add, x[0] + x[1])
FORMULA(subtract, x[0] - x[1])
FORMULA(multiply, x[0] * x[1])
FORMULA(multiply_add, fuse(instruction, x))
FORMULA(divide, quotient(instruction, x[0], x[1]))
FORMULA(reciprocal, 1 / x[0])
FORMULA(root, sqrt(x[0]))
FORMULA(reciprocal_root, 1 / sqrt(x[0]))
FORMULA(sine, sin(x[0]))
FORMULA(cosine, cos(x[0]))
FORMULA(logarithm, log2(x[0]))
FORMULA(power, exp2(x[0]))
FORMULA(hyperbolic_tangent, tanh(x[0]))
FORMULA(absolute, fabs(x[0]))
FORMULA(negate, -x[0])
FORMULA(minimum, extreme(instruction, x[0], x[1], true))
FORMULA(maximum, extreme(instruction, x[0], x[1], false))

static uint64_t copy_sign(const Instruction *instruction, const uint64_t *in) {
    uint64_t sign = UINT64_C(1) << (type_bits(instruction->types[0]) - 1);
    return (in[0] & sign) | (in[1] & ~sign);
}

/* These two look at the upper half of a double, and give no more. */
static uint64_t coarse_reciprocal(const Instruction *instruction, const uint64_t *in) {
    double x = real_source(instruction, TYPE_F64, in[0] >> 32 << 32);
    double result = 1 / (instruction_is(instruction, "rsqrt") ? sqrt(x) : x);
    return isnan(result) ? UINT64_C(0x7fffffff) << 32 : real_result(instruction, TYPE_F64, result) >> 32 << 32;
}

#define HALVES "f16 f16x2 bf16 bf16x2 "
#define ROUNDED "f32 f64 rn rz rm rp ftz "

const Form real_forms[] = {
    {"add", HALVES ROUNDED "sat", "t=tt", .compute = add},
    {"sub", HALVES ROUNDED "sat", "t=tt", .compute = subtract},
    {"mul", HALVES ROUNDED "sat", "t=tt", .compute = multiply},
    {"fma", HALVES ROUNDED "sat relu", "t=ttt", .compute = multiply_add},
    {"mad", ROUNDED "sat", "t=ttt", .compute = multiply_add},
    {"div", ROUNDED "approx full", "t=tt", .compute = divide},
    {"rcp.approx.ftz.f64", "", "t=t", .compute = coarse_reciprocal},
    {"rsqrt.approx.ftz.f64", "", "t=t", .compute = coarse_reciprocal},
    {"rcp", ROUNDED "approx", "t=t", .compute = reciprocal},
    {"sqrt", ROUNDED "approx", "t=t", .compute = root},
    {"rsqrt.approx", "f32 f64 ftz", "t=t", .compute = reciprocal_root},
    {"sin.approx", "f32 ftz", "t=t", .compute = sine},
    {"cos.approx", "f32 ftz", "t=t", .compute = cosine},
    {"lg2.approx", "f32 ftz", "t=t", .compute = logarithm},
    {"ex2.approx", HALVES "f32 ftz", "t=t", .compute = power},
    {"tanh.approx", HALVES "f32", "t=t", .compute = hyperbolic_tangent},
    {"abs", HALVES "f32 f64 ftz", "t=t", .compute = absolute},
    {"neg", HALVES "f32 f64 ftz", "t=t", .compute = negate},
    {"min", HALVES "f32 f64 ftz NaN xorsign abs", "t=tt", .compute = minimum},
    {"max", HALVES "f32 f64 ftz NaN xorsign abs", "t=tt", .compute = maximum},
    {"copysign", "f32 f64", "t=tt", .compute = copy_sign},
    {0},
};
