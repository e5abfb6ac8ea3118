/* Logic, shifts, fields and moves, for one lane. */
#include "interposer/ptx/program/instruction.h"

static unsigned width(const Instruction *instruction) {
    return type_bits(instruction->types[0]);
}

static uint64_t logic(const Instruction *instruction, const uint64_t *in) {
    switch (*instruction->form->name) {
    case 'a': return in[0] & in[1];
    case 'o': return in[0] | in[1];
    case 'x': return in[0] ^ in[1];
    case 'n': return ~in[0];
    default: return !in[0];
    }
}

static uint64_t look_up(const Instruction *instruction, const uint64_t *in) {
    (void)instruction;
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in[3] >> row & 1)
            result |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) & (row & 1 ? in[2] : ~in[2]);
    return result;
}

static uint64_t shift_left(const Instruction *instruction, const uint64_t *in) {
    return in[1] < width(instruction) ? in[0] << in[1] : 0;
}

static uint64_t shift_right(const Instruction *instruction, const uint64_t *in) {
    if (type_is_signed(instruction->types[0]))
        return (uint64_t)((int64_t)in[0] >> least(in[1], 63));
    return in[1] < width(instruction) ? in[0] >> in[1] : 0;
}

static unsigned count_of(const Instruction *instruction, uint64_t given) {
    return (unsigned)(has(instruction, WORD_clamp) ? least(given, 32) : given % 32);
}

static uint64_t funnel(const Instruction *instruction, const uint64_t *in) {
    uint64_t both = in[1] << 32 | in[0];
    return has(instruction, WORD_l) ? both << count_of(instruction, in[2]) >> 32 : both >> count_of(instruction, in[2]);
}

static uint64_t count_ones(const Instruction *instruction, const uint64_t *in) {
    (void)instruction;
    return (uint64_t)__builtin_popcountll(in[0]);
}

static unsigned length_of(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t count_leading_zeros(const Instruction *instruction, const uint64_t *in) {
    return width(instruction) - length_of(in[0]);
}

static uint64_t find_highest(const Instruction *instruction, const uint64_t *in) {
    unsigned length = length_of(type_is_signed(instruction->types[0]) && (int64_t)in[0] < 0 ? ~in[0] : in[0]);
    return length && has(instruction, WORD_shiftamt) ? width(instruction) - length : length - 1;
}

static uint64_t find_nth(const Instruction *instruction, const uint64_t *in) {
    (void)instruction;
    int64_t offset = (int32_t)in[2], step = offset < 0 ? -1 : 1;
    if (offset == 0)
        return in[1] < 32 && in[0] >> in[1] & 1 ? in[1] : UINT32_MAX;
    for (int64_t at = (int64_t)in[1]; at >= 0 && at < 32; at += step)
        if (in[0] >> at & 1 && (offset -= step) == 0)
            return (uint64_t)at;
    return UINT32_MAX;
}

static uint64_t reverse(const Instruction *instruction, const uint64_t *in) {
    uint64_t x = __builtin_bswap64(in[0]);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    return x >> (-width(instruction) & 63);
}

static uint64_t with_sign(uint64_t field, unsigned length, bool is_negative) {
    return is_negative ? field | ~low_bits(UINT64_MAX, length) : field;
}

static uint64_t extract(const Instruction *instruction, const uint64_t *in) {
    unsigned position = in[1] & 0xff, length = in[2] & 0xff, bits = width(instruction);
    unsigned present = position < bits ? (unsigned)least(length, bits - position) : 0;
    bool is_negative = type_is_signed(instruction->types[0]) && length && in[0] >> least(position + length - 1, 63) & 1;
    return with_sign(present ? low_bits(in[0] >> position, present) : 0, present, is_negative);
}

static uint64_t insert(const Instruction *instruction, const uint64_t *in) {
    unsigned position = in[2] & 0xff;
    if (position >= width(instruction))
        return in[1];
    uint64_t field = low_bits(UINT64_MAX, in[3] & 0xff) << position;
    return (in[1] & ~field) | (in[0] << position & field);
}

static uint64_t make_mask(const Instruction *instruction, const uint64_t *in) {
    return low_bits(UINT64_MAX, count_of(instruction, in[1])) << count_of(instruction, in[0]);
}

static uint64_t extend(const Instruction *instruction, const uint64_t *in) {
    unsigned length = count_of(instruction, in[1]);
    bool is_negative = type_is_signed(instruction->types[0]) && length && in[0] >> (length - 1) & 1;
    return with_sign(low_bits(in[0], length), length, is_negative);
}

/* A nibble for each byte of the result. */
static unsigned selector_of(const Instruction *instruction, unsigned given) {
    static const struct {
        Word mode;
        uint16_t selectors[4];
    } modes[] = {{WORD_f4e, {0x3210, 0x4321, 0x5432, 0x6543}}, {WORD_b4e, {0x5670, 0x6701, 0x7012, 0x0123}},
                 {WORD_rc8, {0x0000, 0x1111, 0x2222, 0x3333}}, {WORD_ecl, {0x3210, 0x3211, 0x3222, 0x3333}},
                 {WORD_ecr, {0x0000, 0x1110, 0x2210, 0x3210}}, {WORD_rc16, {0x1010, 0x3232, 0x1010, 0x3232}}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (has(instruction, modes[i].mode))
            return modes[i].selectors[given % 4];
    return given;
}

static uint64_t permute(const Instruction *instruction, const uint64_t *in) {
    uint64_t both = in[1] << 32 | in[0], result = 0;
    for (unsigned i = 0, selector = selector_of(instruction, (unsigned)in[2]); i < 4; i++, selector >>= 4) {
        uint64_t byte = both >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

/* Several sources are packed into one result. run_by_lane spreads one source over several. */
static uint64_t move(const Instruction *instruction, const uint64_t *in) {
    unsigned bits = width(instruction) / source_count(instruction);
    uint64_t result = 0;
    for (unsigned i = 0; i < source_count(instruction); i++)
        result |= low_bits(in[i], bits) << i * bits;
    return result;
}

static bool is_plain_move(const Instruction *instruction) {
    return instruction->result_count <= 4 && (instruction->result_count == 1 || source_count(instruction) == 1);
}

#define BITS "b16 b32 b64 "
#define NUMBERS "u16 u32 u64 s16 s32 s64 "

const Form bit_forms[] = {
    {"mov", BITS NUMBERS "pred f32 f64", "T=T", .compute = move, .traits = TRAIT_MOVES_ALL, .accepts = is_plain_move},
    {"and", BITS "pred", "t=tt", .compute = logic},
    {"or", BITS "pred", "t=tt", .compute = logic},
    {"xor", BITS "pred", "t=tt", .compute = logic},
    {"not", BITS "pred", "t=t", .compute = logic},
    {"cnot", BITS, "t=t", .compute = logic},
    {"lop3.b32", "", "t=tttt", .compute = look_up},
    {"shl", BITS, "t=ti", .compute = shift_left, .traits = TRAIT_MOVES_ONE},
    {"shr", BITS NUMBERS, "t=ti", .compute = shift_right, .traits = TRAIT_MOVES_ONE},
    {"shf.b32", "l r clamp wrap", "t=tti", .compute = funnel, .traits = TRAIT_MOVES_TWO},
    {"popc", "b32 b64", "i=t", .compute = count_ones},
    {"clz", "b32 b64", "i=t", .compute = count_leading_zeros},
    {"bfind", "u32 u64 s32 s64 shiftamt", "i=t", .compute = find_highest},
    {"fns.b32", "", "t=iii", .compute = find_nth},
    {"brev", "b32 b64", "t=t", .compute = reverse, .traits = TRAIT_MOVES_ONE},
    {"bfe", "u32 u64 s32 s64", "t=tii", .compute = extract, .traits = TRAIT_MOVES_ONE},
    {"bfi", "b32 b64", "t=ttii", .compute = insert, .traits = TRAIT_MOVES_TWO},
    {"bmsk.b32", "clamp wrap", "t=ii", .compute = make_mask},
    {"szext", "u32 s32 clamp wrap", "t=ti", .compute = extend, .traits = TRAIT_MOVES_ONE},
    {"prmt.b32", "f4e b4e rc8 ecl ecr rc16", "t=ttt", .compute = permute, .traits = TRAIT_MOVES_TWO},
    {0},
};
