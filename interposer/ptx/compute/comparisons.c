/* Comparisons and selections, for one lane. A comparison is the set of outcomes for which it holds. */
#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/compute/integers.h"

#include <math.h>

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static unsigned outcomes_of(const Instruction *instruction) {
    // clang-format off
    static const struct {
        Word word;
        unsigned outcomes;
    } comparisons[] = {
        {WORD_eq, EQUAL}, {WORD_ne, LESS | GREATER}, {WORD_lt, LESS}, {WORD_le, LESS | EQUAL}, {WORD_gt, GREATER},
        {WORD_ge, GREATER | EQUAL}, {WORD_lo, LESS}, {WORD_ls, LESS | EQUAL}, {WORD_hi, GREATER},
        {WORD_hs, GREATER | EQUAL}, {WORD_equ, EQUAL | UNORDERED}, {WORD_neu, LESS | GREATER | UNORDERED},
        {WORD_ltu, LESS | UNORDERED}, {WORD_leu, LESS | EQUAL | UNORDERED}, {WORD_gtu, GREATER | UNORDERED},
        {WORD_geu, GREATER | EQUAL | UNORDERED}, {WORD_num, LESS | EQUAL | GREATER}, {WORD_nan, UNORDERED}};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (has(instruction, comparisons[i].word))
            return comparisons[i].outcomes;
    return 0;
}

bool integers_compare(const Instruction *instruction, Wide a, Wide b) {
    return outcomes_of(instruction) & (a < b ? LESS : a == b ? EQUAL : GREATER);
}

/* Of a packed pair, the elements at `shift`. */
static bool compare(const Instruction *instruction, const uint64_t *in, unsigned shift) {
    Type type = type_element(sources_of(instruction)->type);
    if (!type_is_real(type))
        return integers_compare(instruction, integer_value(type, in[0]), integer_value(type, in[1]));
    double a = real_source(instruction, type, in[0] >> shift), b = real_source(instruction, type, in[1] >> shift);
    return outcomes_of(instruction) & (a < b ? LESS : a == b ? EQUAL : a > b ? GREATER : UNORDERED);
}

static bool combine(const Instruction *instruction, bool truth, const uint64_t *in) {
    if (source_count(instruction) < 3)
        return truth;
    return has(instruction, WORD_and) ? truth && in[2] : has(instruction, WORD_or) ? truth || in[2] : truth != in[2];
}

static bool compares_pairs(const Instruction *instruction) {
    return type_element(sources_of(instruction)->type) != sources_of(instruction)->type;
}

static uint64_t set_predicate(const Instruction *instruction, const uint64_t *in) {
    return combine(instruction, compare(instruction, in, 0), in);
}

static uint64_t set_second_predicate(const Instruction *instruction, const uint64_t *in) {
    return combine(instruction,
                   compares_pairs(instruction) ? compare(instruction, in, 16) : !compare(instruction, in, 0), in);
}

static uint64_t set(const Instruction *instruction, const uint64_t *in) {
    Type type = type_element(instruction->types[0]);
    uint64_t truth = type_is_real(type) ? real_encode(type, 1, ROUND_NEAREST, false) : UINT64_MAX;
    uint64_t low = set_predicate(instruction, in) ? truth : 0;
    if (!compares_pairs(instruction))
        return low;
    return low_bits(low, 16) | (set_second_predicate(instruction, in) ? truth << 16 : 0);
}

static uint64_t select_by_predicate(const Instruction *instruction, const uint64_t *in) {
    (void)instruction;
    return in[2] ? in[0] : in[1];
}

static uint64_t select_by_sign(const Instruction *instruction, const uint64_t *in) {
    bool is_real = type_is_real(instruction->types[1]);
    return (is_real ? real_source(instruction, TYPE_F32, in[2]) >= 0 : (int64_t)in[2] >= 0) ? in[0] : in[1];
}

/* Zero counts as normal. */
static uint64_t classify(const Instruction *instruction, const uint64_t *in) {
    Type type = instruction->types[0];
    double value = real_decode(type, in[0]);
    bool is_subnormal = real_flush(type, in[0]) != in[0];
    return has(instruction, WORD_finite)       ? isfinite(value) != 0
           : has(instruction, WORD_infinite)   ? isinf(value) != 0
           : has(instruction, WORD_number)     ? !isnan(value)
           : has(instruction, WORD_notanumber) ? isnan(value) != 0
           : has(instruction, WORD_normal)     ? isfinite(value) && !is_subnormal
                                               : is_subnormal;
}

#define VALUES "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64 "
#define COMPARED                                                                                                       \
    VALUES "f16 f16x2 bf16 bf16x2 ftz and or xor eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan"

const Form comparison_forms[] = {
    {"setp", COMPARED, "p|=tt?p", .compute = set_predicate, .second = set_second_predicate},
    {"set", COMPARED, "t=uu?p", .compute = set},
    {"selp", VALUES, "t=ttp", .compute = select_by_predicate, .traits = TRAIT_MOVES_TWO},
    {"slct", VALUES "ftz", "t=ttu", .compute = select_by_sign, .traits = TRAIT_MOVES_TWO},
    {"testp", "f32 f64 finite infinite number notanumber normal subnormal", "p=t", .compute = classify},
    {0},
};
