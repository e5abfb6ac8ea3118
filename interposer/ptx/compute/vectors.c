/* The common instructions again, each as one loop over all lanes. The other files of this folder say what an
 * instruction means; these only do it faster, and the recording of a real card holds both to the same results. */
#include "interposer/ptx/compute/float_mode.h"
#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/compute/halves.h"
#include "interposer/ptx/compute/handlers.h"
#include "interposer/ptx/machine/machine.h"

#include <math.h>

typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef float f32;
typedef double f64;

typedef struct {
    const void *first, *second, *third;
} Rows;

INLINE Rows rows_of(const Warp *warp, const Op *op) {
    return (Rows){row_of(warp, op->a), row_of(warp, op->b), row_of(warp, op->c)};
}

/* An expression names its sources a, b and c. Those that it does not name cost nothing. */
#define SOURCES(A, B, C)                                                                                               \
    __attribute__((unused)) const A *const as = rows_of(warp, op).first;                                               \
    __attribute__((unused)) const B *const bs = rows_of(warp, op).second;                                              \
    __attribute__((unused)) const C *const cs = rows_of(warp, op).third
#define a as[lane]
#define b bs[lane]
#define c cs[lane]

#define MIXED(name, D, A, B, C, expression)                                                                            \
    static const Op *name(Warp *warp, const Op *op, Mask lanes) {                                                      \
        SOURCES(A, B, C);                                                                                              \
        ROW(D, results);                                                                                               \
        ALL (lane)                                                                                                     \
            results[lane] = (D)(expression);                                                                           \
        if (sizeof(D) == 4)                                                                                            \
            commit_32(register_of(warp, op->d), results, lanes);                                                       \
        else                                                                                                           \
            commit_64(register_of(warp, op->d), results, lanes);                                                       \
        return op + 1;                                                                                                 \
    }
#define SAME(name, T, expression) MIXED(name, T, T, T, T, expression)
#define FROM(name, D, T, expression) MIXED(name, D, T, T, T, expression)
#define SINGLE(name, expression) FROM(name, u32, f32, canonical(expression))

#define TEST(name, bits, T, condition)                                                                                 \
    static const Op *name(Warp *warp, const Op *op, Mask lanes) {                                                      \
        SOURCES(T, T, T);                                                                                              \
        commit_mask(register_of(warp, op->d), WHERE(bits, condition), lanes);                                          \
        return op + 1;                                                                                                 \
    }

#define LOGIC(name, expression)                                                                                        \
    static const Op *name(Warp *warp, const Op *op, Mask lanes) {                                                      \
        enum { lane = 0 };                                                                                             \
        SOURCES(Mask, Mask, Mask);                                                                                     \
        commit_mask(register_of(warp, op->d), expression, lanes);                                                      \
        return op + 1;                                                                                                 \
    }

/* The card has one NaN in single precision. */
INLINE u32 canonical(f32 value) {
    return value != value ? INT32_MAX : bits_of_float(value);
}

INLINE f32 flushed(f32 value) {
    u32 bits = bits_of_float(value);
    return float_of(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

/* Twice the result tells whether it was subnormal before it was rounded up. */
INLINE f32 flushed_result(f32 value, f32 doubled) {
    return flushed(float_of(bits_of_float(value) & (fabsf(doubled) < 0x1p-125F ? 0x80000000 : UINT32_MAX)));
}

INLINE f32 least_single(f32 x, f32 y) {
    u32 tied = bits_of_float(x) | bits_of_float(y);
    return float_of(x == y ? tied : ((x < y) | (y != y)) ? bits_of_float(x) : bits_of_float(y));
}

INLINE f32 saturated(f32 value) {
    f32 positive = value > 0 ? value : 0;
    return positive > 1 ? 1 : positive;
}

INLINE s32 whole_of_single(f32 value) {
    f32 bounded = value > -0x1p31F ? value : -0x1p31F;
    s32 whole = (s32)(bounded < 0x1p31F ? bounded : 0);
    return (value >= 0x1p31F ? INT32_MAX : whole) & -(s32)(value == value);
}

/* A double holds the quotient of two 32-bit numbers well enough to cut it off. Its low bits are then the integer. */
INLINE u32 quotient(f64 x, f64 y) {
    return (u32)bits_of_double(trunc(x / y) + 0x1.8p52);
}

INLINE f64 real_of_unsigned(u32 value) {
    return (f64)(s32)(value ^ 0x80000000) + 0x1p31;
}

INLINE u32 permuted_byte(u32 low, u32 high, u32 selector) {
    u32 byte = (selector & 4 ? high : low) >> 8 * (selector & 3) & 0xff;
    return selector & 8 ? (byte >> 7) * 0xff : byte;
}

#define BYTE(T, word, index) ((T)((word) << (24 - 8 * (index))) >> 24)
#define DOT(A, B)                                                                                                      \
    (c + (u32)(BYTE(A, a, 0) * BYTE(B, b, 0) + BYTE(A, a, 1) * BYTE(B, b, 1) + BYTE(A, a, 2) * BYTE(B, b, 2) +         \
               BYTE(A, a, 3) * BYTE(B, b, 3)))

/* An operation on halves or bfloats, alone and in pairs. Its formula names its sources x, y and z. */
#define NARROW_REAL(name, format, formula)                                                                             \
    INLINE u32 name##_one(u32 first, u32 second, u32 third) {                                                          \
        __attribute__((unused)) f32 x = float_of(single_of_##format(first)), y = float_of(single_of_##format(second)), \
                                    z = float_of(single_of_##format(third));                                           \
        return format##_of_single(bits_of_float(formula));                                                             \
    }
#define NARROW_BINARY(name, format, formula)                                                                           \
    NARROW_REAL(name, format, formula)                                                                                 \
    SAME(name, u32, name##_one(a, b, 0))                                                                               \
    SAME(name##_pair, u32, name##_one(a, b, 0) | name##_one(a >> 16, b >> 16, 0) << 16)
#define NARROW_REALS(format)                                                                                           \
    NARROW_BINARY(add_##format, format, x + y)                                                                         \
    NARROW_BINARY(subtract_##format, format, x - y)                                                                    \
    NARROW_BINARY(multiply_##format, format, x *y)                                                                     \
    NARROW_REAL(fuse_##format, format, sticky_fuse(x, y, z))                                                           \
    SAME(fuse_##format, u32, fuse_##format##_one(a, b, c))                                                             \
    SAME(fuse_##format##_pair, u32,                                                                                    \
         fuse_##format##_one(a, b, c) | fuse_##format##_one(a >> 16, b >> 16, c >> 16) << 16)                          \
    SAME(pair_of_##format, u32, format##_of_single(a) << 16 | format##_of_single(b))

INLINE u32 ones_below(u32 count) {
    return count > 31 ? UINT32_MAX : (1U << (count & 31)) - 1;
}

// clang-format off
SAME(move_32, u32, a)                    SAME(move_64, u64, a)
SAME(add_32, u32, a + b)                 SAME(add_64, u64, a + b)
SAME(subtract_32, u32, a - b)            SAME(subtract_64, u64, a - b)
SAME(multiply_32, u32, a * b)            SAME(multiply_64, u64, a * b)
SAME(multiply_add_32, u32, a * b + c)    SAME(multiply_add_64, u64, a * b + c)
SAME(negate_32, u32, -a)                 SAME(negate_64, u64, -a)
SAME(and_32, u32, a & b)                 SAME(and_64, u64, a & b)
SAME(or_32, u32, a | b)                  SAME(or_64, u64, a | b)
SAME(xor_32, u32, a ^ b)                 SAME(xor_64, u64, a ^ b)
SAME(not_32, u32, ~a)                    SAME(not_64, u64, ~a)
SAME(least_s32, s32, a < b ? a : b)      SAME(greatest_s32, s32, a > b ? a : b)
SAME(least_u32, u32, a < b ? a : b)      SAME(greatest_u32, u32, a > b ? a : b)
SAME(least_s64, s64, a < b ? a : b)      SAME(greatest_s64, s64, a > b ? a : b)
SAME(least_u64, u64, a < b ? a : b)      SAME(greatest_u64, u64, a > b ? a : b)
SAME(absolute_32, u32, (s32)a < 0 ? -a : a)
SAME(left_32, u32, (a << (b & 31)) & -(u32)(b < 32))
SAME(right_u32, u32, (a >> (b & 31)) & -(u32)(b < 32))
SAME(right_u16, u32, ((a & 0xffff) >> (b & 31)) & -(u32)(b < 32))
MIXED(right_s32, s32, s32, u32, u32, a >> (b < 31 ? b : 31))
MIXED(left_64, u64, u64, u32, u32, (a << ((u64)b & 63)) & -(u64)((u64)b < 64))
MIXED(right_u64, u64, u64, u32, u32, (a >> ((u64)b & 63)) & -(u64)((u64)b < 64))
MIXED(right_s64, s64, s64, u32, u32, a >> (b < 63 ? b : 63))
SAME(funnel_left, u32, b << (c & 31) | a >> 1 >> (~c & 31))
SAME(funnel_right, u32, a >> (c & 31) | b << 1 << (~c & 31))
SAME(extract_u32, u32, (a >> (b & 31)) & ones_below(c & 0xff) & -(u32)((b & 0xff) < 32))
SAME(permute, u32, permuted_byte(a, b, c) | permuted_byte(a, b, c >> 4) << 8 | permuted_byte(a, b, c >> 8) << 16 | permuted_byte(a, b, c >> 12) << 24)
SAME(count_ones, u32, __builtin_popcount(a))
SAME(count_leading_zeros, u32, a ? __builtin_clz(a) : 32)
SAME(high_s32, s32, (s64)a * b >> 32)    SAME(high_u32, u32, (u64)a * b >> 32)
SAME(high_s64, s64, (__int128)a * b >> 64)
SAME(high_u64, u64, (unsigned __int128)a * b >> 64)
FROM(widely_s32, s64, s32, (s64)a * b)   FROM(widely_u32, u64, u32, (u64)a * b)
SAME(widely_u16, u32, (a & 0xffff) * (b & 0xffff))
MIXED(widely_add_s32, u64, s32, s32, u64, (u64)((s64)a * b) + c)
MIXED(widely_add_u32, u64, u32, u32, u64, (u64)a * b + c)
FROM(divide_s32, u32, s32, quotient(a, b) | -(u32)(b == 0))
SAME(divide_u32, u32, quotient(real_of_unsigned(a), real_of_unsigned(b)) | -(u32)(b == 0))
FROM(remainder_s32, u32, s32, ((u32)a - quotient(a, b) * (u32)b) | -(u32)(b == 0))
SAME(remainder_u32, u32, (a - quotient(real_of_unsigned(a), real_of_unsigned(b)) * b) | -(u32)(b == 0))
SAME(divide_s64, u64, !b ? UINT64_MAX : b == UINT64_MAX ? -a : (u64)((s64)a / (s64)b))
SAME(remainder_s64, s64, !b ? -1 : b == -1 ? 0 : a % b)
SAME(divide_u64, u64, b ? a / b : UINT64_MAX)
SAME(remainder_u64, u64, b ? a % b : UINT64_MAX)
MIXED(select_32, u32, u32, u32, Mask, choose_32(*cs, lane, a, b))
MIXED(select_64, u64, u64, u64, Mask, choose_64(*cs, lane, a, b))
FROM(pack_64, u64, u32, (u64)b << 32 | a)
SAME(pack_32, u32, b << 16 | (a & 0xffff))

SINGLE(add_f32, a + b)                   SAME(add_f64, f64, a + b)
SINGLE(subtract_f32, a - b)              SAME(subtract_f64, f64, a - b)
SINGLE(multiply_f32, a * b)              SAME(multiply_f64, f64, a * b)
SINGLE(fuse_f32, fmaf(a, b, c))          SAME(fuse_f64, f64, fma(a, b, c))
SINGLE(divide_f32, a / b)                SAME(divide_f64, f64, a / b)
SINGLE(reciprocal_f32, 1 / a)            SAME(reciprocal_f64, f64, 1 / a)
SINGLE(root_f32, sqrtf(a))               SAME(root_f64, f64, sqrt(a))
SINGLE(negate_f32, -a)                   SAME(negate_f64, f64, -a)
SINGLE(absolute_f32, fabsf(a))           SAME(absolute_f64, f64, fabs(a))
SINGLE(least_f32, least_single(a, b))    SINGLE(greatest_f32, -least_single(-a, -b))
SINGLE(reciprocal_root_f32, 1 / sqrtf(a))
SINGLE(add_ftz, flushed(flushed(a) + flushed(b)))
SINGLE(subtract_ftz, flushed(flushed(a) - flushed(b)))
SINGLE(multiply_ftz, flushed_result(flushed(a) * flushed(b), 2 * flushed(a) * flushed(b)))
SINGLE(fuse_ftz, flushed_result(fmaf(flushed(a), flushed(b), flushed(c)), fmaf(2 * flushed(a), flushed(b), 2 * flushed(c))))
SINGLE(reciprocal_ftz, flushed(1 / flushed(a)))
SINGLE(power_ftz, flushed(exp2f(a)))
SAME(saturate_f32, f32, saturated(a))
SINGLE(negate_ftz, -flushed(a))                     SINGLE(absolute_ftz, fabsf(flushed(a)))
SINGLE(least_ftz, least_single(flushed(a), flushed(b)))
SINGLE(greatest_ftz, -least_single(-flushed(a), -flushed(b)))
SINGLE(root_ftz, sqrtf(flushed(a)))                 SINGLE(reciprocal_root_ftz, 1 / sqrtf(flushed(a)))
SINGLE(divide_roughly, fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b)
SINGLE(divide_roughly_ftz, flushed(fabsf(b) > 0x1p126F ? a * copysignf(0, b) : flushed(a) / flushed(b)))
SINGLE(power_f32, exp2f(a))                         SINGLE(logarithm_f32, log2f(a))
SINGLE(logarithm_ftz, log2f(flushed(a)))
SINGLE(sine_ftz, sinf(flushed(a)))                  SINGLE(cosine_f32, cosf(a))
SAME(copy_sign_32, u32, (a & 0x80000000) | (b & INT32_MAX))
NARROW_REALS(half)                                  NARROW_REALS(bfloat)
SAME(dot_ss, u32, DOT(s32, s32))                    SAME(dot_uu, u32, DOT(u32, u32))
SAME(dot_su, u32, DOT(s32, u32))                    SAME(dot_us, u32, DOT(u32, s32))

/* expf rounds one of its products down. */
static const Op *fuse_down_f32(Warp *warp, const Op *op, Mask lanes) {
    Handler *volatile fuse = fuse_f32; /* so that no arithmetic moves past the change of mode */
    float_mode_set(float_mode_plain(ROUND_DOWN));
    op = fuse(warp, op, lanes);
    float_mode_set(float_mode_plain(ROUND_NEAREST));
    return op;
}

FROM(widen_s32, s64, s32, a)             FROM(widen_u32, u64, u32, a)
FROM(narrow_64, u32, u64, a)             SAME(widen_low_s32, u64, (s64)(s32)a)
SAME(widen_u16, u32, a & 0xffff)         SAME(widen_s16, u32, (s32)(a << 16) >> 16)
SAME(widen_u8, u32, a & 0xff)            SAME(widen_s8, u32, (s32)(a << 24) >> 24)
FROM(single_of_s32, f32, s32, a)         FROM(single_of_u32, f32, u32, a)
FROM(double_of_s32, f64, s32, a)         FROM(double_of_single, f64, f32, a)
FROM(narrow_f64, f32, f64, a)            FROM(truncate_f32, s32, f32, whole_of_single(a))
FROM(round_f32, s32, f32, whole_of_single(nearbyintf(a)))
SINGLE(floor_f32, floorf(a))             SINGLE(nearest_f32, nearbyintf(a))
SINGLE(whole_part_f32, truncf(a))
SAME(widen_f16, u32, single_of_half(a))  SAME(narrow_to_f16, u32, half_of_single(a))
SAME(narrow_to_bf16, u32, bfloat_of_single(a))
SAME(widen_bf16, u32, single_of_bfloat(a))          FROM(widen_u16_far, u64, u32, a & 0xffff)
FROM(single_of_u16, f32, s32, a & 0xffff)           FROM(double_of_u32, f64, u32, real_of_unsigned(a))
SAME(shared_to_generic, u64, (u32)a + SHARED_WINDOW)
SAME(local_to_generic, u64, (u32)a + LOCAL_WINDOW)
SAME(generic_to_window, u64, (u32)a)

LOGIC(and_predicates, a & b)             LOGIC(or_predicates, a | b)
LOGIC(xor_predicates, a ^ b)             LOGIC(not_predicate, ~a)
LOGIC(move_predicate, a)

#define ORDERS(T, bits, Row, x, y) \
    TEST(eq_##T, bits, Row, x == y) TEST(ne_##T, bits, Row, x != y) TEST(lt_##T, bits, Row, x < y) \
    TEST(le_##T, bits, Row, x <= y) TEST(gt_##T, bits, Row, x > y) TEST(ge_##T, bits, Row, x >= y)
#define UNORDERED(T, bits) \
    TEST(ltu_##T, bits, T, !(a >= b)) TEST(leu_##T, bits, T, !(a > b)) TEST(gtu_##T, bits, T, !(a <= b)) \
    TEST(geu_##T, bits, T, !(a < b))
ORDERS(s32, 32, s32, a, b)               ORDERS(u32, 32, u32, a, b)
ORDERS(s64, 64, s64, a, b)               ORDERS(u64, 64, u64, a, b)
ORDERS(f32, 32, f32, a, b)               ORDERS(f64, 64, f64, a, b)
ORDERS(s16, 32, u32, (s32)(a << 16), (s32)(b << 16))
ORDERS(u16, 32, u32, a << 16, b << 16)
ORDERS(ftz, 32, f32, flushed(a), flushed(b))
UNORDERED(f32, 32)                       UNORDERED(f64, 64)
// clang-format on

#undef a
#undef b
#undef c

    /* The classes are those of the result and the sources: 4 or 8 bytes, or a predicate. */
    typedef struct {
    const char *mnemonics;
    Handler *run;
    const char *classes;
} Vector;

// clang-format off
#define SIGNS(name, bits) name ".s" #bits " " name ".u" #bits " "
#define NARROW(name) SIGNS(name, 32) SIGNS(name, 16)
#define ROUNDED(name, T) name "." #T " " name ".rn." #T " "
#define COMPARISON(order, T, classes) {"setp." #order "." #T, order##_##T, classes}
#define INEQUALITIES(T, classes) \
    COMPARISON(lt, T, classes), COMPARISON(le, T, classes), COMPARISON(gt, T, classes), COMPARISON(ge, T, classes)
#define INTEGER_COMPARISONS(bits, classes) \
    INEQUALITIES(s##bits, classes), INEQUALITIES(u##bits, classes), \
    COMPARISON(eq, s##bits, classes), {"setp.eq.u" #bits " setp.eq.b" #bits, eq_u##bits, classes}, \
    COMPARISON(ne, s##bits, classes), {"setp.ne.u" #bits " setp.ne.b" #bits, ne_u##bits, classes}
#define REAL_COMPARISONS(T, classes) \
    INEQUALITIES(T, classes), COMPARISON(eq, T, classes), {"setp.neu." #T, ne_##T, classes}, \
    COMPARISON(ltu, T, classes), COMPARISON(leu, T, classes), COMPARISON(gtu, T, classes), COMPARISON(geu, T, classes)

#define NARROW_ROWS(mnemonic, name, T, classes) {mnemonic "." #T, name, classes}, {mnemonic "." #T "x2", name##_pair, classes}
#define NARROW_REAL_ROWS(T, format) \
    NARROW_ROWS("add", add_##format, T, "444"), NARROW_ROWS("sub", subtract_##format, T, "444"), \
    NARROW_ROWS("mul", multiply_##format, T, "444"), NARROW_ROWS("fma.rn", fuse_##format, T, "4444"), \
    {"cvt.rn." #T "x2.f32", pair_of_##format, "444"}

static const Vector vectors[] = {
    {NARROW("mov") "mov.f32 mov.b16 mov.b32 cvt.u32.u32 cvt.s32.s32", move_32, "44"},
    {SIGNS("mov", 64) "mov.f64 mov.b64 cvta.to.global.u64 cvta.global.u64 cvta.const.u64", move_64, "88"},
    {"mov.b64", pack_64, "844"}, {"mov.b32", pack_32, "444"},
    {NARROW("add"), add_32, "444"}, {SIGNS("add", 64), add_64, "888"},
    {NARROW("sub"), subtract_32, "444"}, {SIGNS("sub", 64), subtract_64, "888"},
    {NARROW("mul.lo"), multiply_32, "444"}, {SIGNS("mul.lo", 64), multiply_64, "888"},
    {NARROW("mad.lo"), multiply_add_32, "4444"}, {SIGNS("mad.lo", 64), multiply_add_64, "8888"},
    {"neg.s32 neg.s16", negate_32, "44"}, {"neg.s64", negate_64, "88"}, {"abs.s32", absolute_32, "44"},
    {"and.b32 and.b16", and_32, "444"}, {"and.b64", and_64, "888"}, {"and.pred", and_predicates, "ppp"},
    {"or.b32 or.b16", or_32, "444"}, {"or.b64", or_64, "888"}, {"or.pred", or_predicates, "ppp"},
    {"xor.b32 xor.b16", xor_32, "444"}, {"xor.b64", xor_64, "888"}, {"xor.pred", xor_predicates, "ppp"},
    {"not.b32 not.b16", not_32, "44"}, {"not.b64", not_64, "88"}, {"not.pred", not_predicate, "pp"},
    {"mov.pred", move_predicate, "pp"},
    {"min.s32", least_s32, "444"}, {"max.s32", greatest_s32, "444"},
    {"min.u32", least_u32, "444"}, {"max.u32", greatest_u32, "444"},
    {"min.s64", least_s64, "888"}, {"max.s64", greatest_s64, "888"},
    {"min.u64", least_u64, "888"}, {"max.u64", greatest_u64, "888"},
    {"shl.b32 shl.b16", left_32, "444"}, {"shr.u32 shr.b32", right_u32, "444"}, {"shr.s32", right_s32, "444"},
    {"shl.b64", left_64, "884"}, {"shr.u64 shr.b64", right_u64, "884"}, {"shr.s64", right_s64, "884"},
    {"shr.u16", right_u16, "444"}, {"shf.l.wrap.b32", funnel_left, "4444"}, {"shf.r.wrap.b32", funnel_right, "4444"},
    {"bfe.u32", extract_u32, "4444"}, {"prmt.b32", permute, "4444"},
    {"popc.b32", count_ones, "44"}, {"clz.b32", count_leading_zeros, "44"},
    {"mul.hi.s32", high_s32, "444"}, {"mul.hi.u32", high_u32, "444"},
    {"mul.hi.s64", high_s64, "888"}, {"mul.hi.u64", high_u64, "888"},
    {"mul.wide.s32", widely_s32, "844"}, {"mul.wide.u32", widely_u32, "844"}, {"mul.wide.u16", widely_u16, "444"},
    {"mad.wide.s32", widely_add_s32, "8448"}, {"mad.wide.u32", widely_add_u32, "8448"},
    {"div.s32", divide_s32, "444"}, {"div.u32", divide_u32, "444"}, {"div.u64", divide_u64, "888"},
    {"rem.s32", remainder_s32, "444"}, {"rem.u32", remainder_u32, "444"}, {"rem.u64", remainder_u64, "888"},
    {NARROW("selp") "selp.b16 selp.b32 selp.f32", select_32, "444p"},
    {SIGNS("selp", 64) "selp.b64 selp.f64", select_64, "888p"},

    {ROUNDED("add", f32), add_f32, "444"}, {ROUNDED("add", f64), add_f64, "888"},
    {ROUNDED("sub", f32), subtract_f32, "444"}, {ROUNDED("sub", f64), subtract_f64, "888"},
    {ROUNDED("mul", f32), multiply_f32, "444"}, {ROUNDED("mul", f64), multiply_f64, "888"},
    {"fma.rn.f32", fuse_f32, "4444"}, {"fma.rn.f64", fuse_f64, "8888"},
    {"div.rn.f32 div.full.f32", divide_f32, "444"}, {"div.rn.f64", divide_f64, "888"},
    {"rcp.rn.f32 rcp.approx.f32", reciprocal_f32, "44"}, {"rcp.rn.f64", reciprocal_f64, "88"},
    {"sqrt.rn.f32 sqrt.approx.f32", root_f32, "44"}, {"sqrt.rn.f64", root_f64, "88"},
    {"neg.f32", negate_f32, "44"}, {"neg.f64", negate_f64, "88"},
    {"abs.f32", absolute_f32, "44"}, {"abs.f64", absolute_f64, "88"},
    {"min.f32", least_f32, "444"}, {"max.f32", greatest_f32, "444"}, {"rsqrt.approx.f32", reciprocal_root_f32, "44"},
    {"add.ftz.f32 add.rn.ftz.f32", add_ftz, "444"}, {"sub.ftz.f32 sub.rn.ftz.f32", subtract_ftz, "444"},
    {"mul.ftz.f32 mul.rn.ftz.f32", multiply_ftz, "444"}, {"fma.rn.ftz.f32", fuse_ftz, "4444"},
    {"rcp.approx.ftz.f32", reciprocal_ftz, "44"}, {"ex2.approx.ftz.f32", power_ftz, "44"},

    {"cvt.sat.f32.f32", saturate_f32, "44"},
    {"cvt.s64.s32", widen_s32, "84"}, {"cvt.s64.s32", widen_low_s32, "88"}, {"cvt.u64.u32", widen_u32, "84"},
    {"cvt.u32.u64", narrow_64, "48"}, {"cvt.u32.u16 cvt.u16.u32", widen_u16, "44"}, {"cvt.s32.s16", widen_s16, "44"},
    {"cvt.u32.u8", widen_u8, "44"}, {"cvt.s32.s8 cvt.s16.s8", widen_s8, "44"},
    {"cvt.rn.f32.s32", single_of_s32, "44"}, {"cvt.rn.f32.u32", single_of_u32, "44"},
    {"cvt.rn.f64.s32", double_of_s32, "84"}, {"cvt.f64.f32", double_of_single, "84"},
    {"cvt.rn.f32.f64", narrow_f64, "48"}, {"cvt.rzi.s32.f32", truncate_f32, "44"}, {"cvt.rni.s32.f32", round_f32, "44"},
    {"cvt.rmi.f32.f32", floor_f32, "44"}, {"cvt.rni.f32.f32", nearest_f32, "44"},
    {"cvt.rzi.f32.f32", whole_part_f32, "44"}, {"cvt.f32.f16", widen_f16, "44"},
    {"cvt.rn.f16.f32", narrow_to_f16, "44"}, {"cvt.rn.bf16.f32", narrow_to_bf16, "44"},
    {"cvta.shared.u64", shared_to_generic, "88"}, {"cvta.local.u64", local_to_generic, "88"},
    {"cvta.to.shared.u64 cvta.to.local.u64", generic_to_window, "88"},

    {"neg.ftz.f32", negate_ftz, "44"}, {"abs.ftz.f32", absolute_ftz, "44"},
    {"min.ftz.f32", least_ftz, "444"}, {"max.ftz.f32", greatest_ftz, "444"},
    {"sqrt.approx.ftz.f32 sqrt.rn.ftz.f32", root_ftz, "44"}, {"rsqrt.approx.ftz.f32", reciprocal_root_ftz, "44"},
    {"div.approx.f32", divide_roughly, "444"}, {"div.approx.ftz.f32", divide_roughly_ftz, "444"},
    {"ex2.approx.f32", power_f32, "44"}, {"lg2.approx.f32", logarithm_f32, "44"}, {"lg2.approx.ftz.f32", logarithm_ftz, "44"},
    {"sin.approx.ftz.f32", sine_ftz, "44"}, {"cos.approx.f32 cos.approx.ftz.f32", cosine_f32, "44"},
    {"copysign.f32", copy_sign_32, "444"}, {"fma.rm.f32", fuse_down_f32, "4444"},
    {"dp4a.s32.s32", dot_ss, "4444"}, {"dp4a.u32.u32", dot_uu, "4444"},
    {"dp4a.s32.u32", dot_su, "4444"}, {"dp4a.u32.s32", dot_us, "4444"},
    {"div.s64", divide_s64, "888"}, {"rem.s64", remainder_s64, "888"},
    {"cvt.f32.bf16", widen_bf16, "44"}, {"cvt.u64.u16", widen_u16_far, "84"},
    {"cvt.rn.f32.u16", single_of_u16, "44"}, {"cvt.rn.f64.u32", double_of_u32, "84"},
    {"setp.eq.ftz.f32", eq_ftz, "p44"}, {"setp.neu.ftz.f32", ne_ftz, "p44"}, {"setp.lt.ftz.f32", lt_ftz, "p44"},
    {"setp.le.ftz.f32", le_ftz, "p44"}, {"setp.gt.ftz.f32", gt_ftz, "p44"}, {"setp.ge.ftz.f32", ge_ftz, "p44"},
    NARROW_REAL_ROWS(f16, half), NARROW_REAL_ROWS(bf16, bfloat),
    INTEGER_COMPARISONS(16, "p44"), INTEGER_COMPARISONS(32, "p44"), INTEGER_COMPARISONS(64, "p88"),
    REAL_COMPARISONS(f32, "p44"), REAL_COMPARISONS(f64, "p88"),
};
// clang-format on

uint64_t vectors_named(Text mnemonic) {
    uint64_t found = 0;
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (list_names(vectors[i].mnemonics, mnemonic))
            found = found << 16 | (i + 1);
    return found;
}

static bool suits(const Vector *vector, const Instruction *instruction) {
    if (instruction->result_count != 1 || strlen(vector->classes) != instruction->term_count)
        return false;
    for (uint32_t i = 0; i < instruction->term_count; i++) {
        const Term *term = &instruction->terms[i];
        Holds wanted = vector->classes[i] == 'p' ? HOLDS_MASK : vector->classes[i] == '8' ? HOLDS_64 : HOLDS_32;
        if (term->value || term->is_negated || operand_holds(term->operand) != wanted)
            return false;
    }
    return true;
}

Handler *vectors_choose(const Instruction *instruction) {
    for (uint64_t rest = instruction->vectors; rest; rest >>= 16)
        if (suits(&vectors[(uint16_t)rest - 1], instruction))
            return vectors[(uint16_t)rest - 1].run;
    return run_by_lane;
}
