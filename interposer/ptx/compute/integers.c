/* Integer arithmetic, for one lane. A result is cut to its type by the caller. */
#include "interposer/ptx/compute/integers.h"

#define COMPUTE(name, expression)                                                                                      \
    static uint64_t name(const Instruction *instruction, const uint64_t *in) {                                         \
        (void)instruction;                                                                                             \
        return (uint64_t)(expression);                                                                                 \
    }

static Type type(const Instruction *instruction) {
    return instruction->types[0];
}

static Wide source(const Instruction *instruction, uint64_t value) {
    return integer_value(type(instruction), value);
}

static uint64_t saturated(const Instruction *instruction, Wide value) {
    return has(instruction, WORD_sat) ? integer_clamp(type(instruction), value) : (uint64_t)value;
}

static uint64_t carry_in(const Instruction *instruction, const uint64_t *in) {
    return has_trait(instruction, TRAIT_TAKES_CARRY) ? in[source_count(instruction) - 1] : 0;
}

static uint64_t product(const Instruction *instruction, const uint64_t *in) {
    unsigned __int128 whole =
        (unsigned __int128)source(instruction, in[0]) * (unsigned __int128)source(instruction, in[1]);
    return (uint64_t)(has(instruction, WORD_hi) ? whole >> type_bits(type(instruction)) : whole);
}

static uint64_t product_24(const Instruction *instruction, const uint64_t *in) {
    bool is_signed = type_is_signed(type(instruction));
    int64_t a = is_signed ? (int64_t)(in[0] << 40) >> 40 : (int64_t)low_bits(in[0], 24);
    int64_t b = is_signed ? (int64_t)(in[1] << 40) >> 40 : (int64_t)low_bits(in[1], 24);
    return type_extend(type(instruction), (uint64_t)(has(instruction, WORD_hi) ? a * b >> 16 : a * b));
}

static Wide unsigned_part(const Instruction *instruction, uint64_t value) {
    return low_bits(value, type_bits(type(instruction)));
}

static bool carries(const Instruction *instruction, const uint64_t *in, uint64_t a, uint64_t b) {
    Wide sum = unsigned_part(instruction, a) + unsigned_part(instruction, b) + carry_in(instruction, in);
    return sum >> type_bits(type(instruction));
}

static uint64_t extreme(const Instruction *instruction, const uint64_t *in, bool wants_least) {
    Type element = type_element(type(instruction));
    uint64_t result = 0;
    for (unsigned shift = 0; shift < type_bits(type(instruction)); shift += type_bits(element)) {
        Wide a = integer_value(element, in[0] >> shift), b = integer_value(element, in[1] >> shift);
        Wide chosen = (a < b) == wants_least ? a : b;
        result |= low_bits(has(instruction, WORD_relu) && chosen < 0 ? 0 : (uint64_t)chosen, type_bits(element))
                  << shift;
    }
    return result;
}

static Wide distance(Wide a, Wide b) {
    return a < b ? b - a : a - b;
}

static Wide part_of(Type word, uint64_t value, unsigned bits, unsigned index) {
    Type part = type_is_signed(word) ? (bits == 8 ? TYPE_S8 : TYPE_S16) : (bits == 8 ? TYPE_U8 : TYPE_U16);
    return integer_value(part, value >> index * bits);
}

static uint64_t dot_product(const Instruction *instruction, const uint64_t *in) {
    unsigned count = instruction_is(instruction, "dp4a") ? 4 : 2, first = has(instruction, WORD_hi) ? 2 : 0;
    Wide sum = in[2];
    for (unsigned i = 0; i < count; i++)
        sum +=
            part_of(instruction->types[0], in[0], 32 / count, i) * part_of(instruction->types[1], in[1], 8, first + i);
    return (uint64_t)sum;
}

static Wide video_part(const Instruction *instruction, Wide a, Wide b) {
    switch (instruction->form->name[2]) {
    case 'd': return a + b;
    case 'u': return a - b;
    case 'v': return a + b >= 0 ? (a + b + 1) >> 1 : (a + b) >> 1;
    case 'b': return distance(a, b);
    case 'i': return a < b ? a : b;
    case 'a': return a > b ? a : b;
    default: return integers_compare(instruction, a, b);
    }
}

/* vadd4 and its kin, which the third letter tells apart, on whole registers. vset names no type for its result. */
static uint64_t video(const Instruction *instruction, const uint64_t *in) {
    unsigned count = strchr(instruction->form->name, '4') ? 4 : 2, bits = 32 / count;
    const Type *types = instruction->types + (instruction->types[2] != TYPE_NONE);
    Type part =
        type_is_signed(type(instruction)) ? (count == 4 ? TYPE_S8 : TYPE_S16) : (count == 4 ? TYPE_U8 : TYPE_U16);
    uint64_t merged = 0, sum = in[2];
    for (unsigned i = 0; i < count; i++) {
        Wide value = video_part(instruction, part_of(types[0], in[0], bits, i), part_of(types[1], in[1], bits, i));
        sum += (uint64_t)value;
        merged |= low_bits(has(instruction, WORD_sat) ? integer_clamp(part, value) : (uint64_t)value, bits) << i * bits;
    }
    return has(instruction, WORD_add) ? sum : merged;
}

/* Division by zero gives all ones, as on the card. */
// clang-format off
COMPUTE(add, saturated(instruction, source(instruction, in[0]) + source(instruction, in[1]) + carry_in(instruction, in)))
COMPUTE(subtract, saturated(instruction, source(instruction, in[0]) - source(instruction, in[1]) - carry_in(instruction, in)))
COMPUTE(add_pairs, low_bits(in[0] + in[1], 16) | ((in[0] >> 16) + (in[1] >> 16)) << 16)
COMPUTE(multiply_add, saturated(instruction, (Wide)(int64_t)product(instruction, in) + (int64_t)in[2] + carry_in(instruction, in)))
COMPUTE(multiply_add_24, saturated(instruction, (Wide)(int64_t)product_24(instruction, in) + (int64_t)in[2]))
COMPUTE(carry_of_sum, carries(instruction, in, in[0], in[1]))
COMPUTE(carry_of_product, carries(instruction, in, product(instruction, in), in[2]))
COMPUTE(borrow, unsigned_part(instruction, in[0]) < unsigned_part(instruction, in[1]) + carry_in(instruction, in))
COMPUTE(divide, in[1] ? source(instruction, in[0]) / source(instruction, in[1]) : -1)
COMPUTE(remainder_of, in[1] ? source(instruction, in[0]) % source(instruction, in[1]) : -1)
COMPUTE(absolute, distance(source(instruction, in[0]), 0))
COMPUTE(negate, -in[0])
COMPUTE(minimum, extreme(instruction, in, true))
COMPUTE(maximum, extreme(instruction, in, false))
COMPUTE(add_distance, distance(source(instruction, in[0]), source(instruction, in[1])) + in[2])
// clang-format on

#define INTEGERS "u16 u32 u64 s16 s32 s64 "
#define VIDEO(name, words)                                                                                             \
    {name "2", "u32 s32 add " words, "i=iii", .compute = video}, {                                                     \
        name "4", "u32 s32 add " words, "i=iii", .compute = video                                                      \
    }

const Form integer_forms[] = {
    {"add", INTEGERS "sat cc", "t=tt", .compute = add, .second = carry_of_sum},
    {"add", "u16x2 s16x2", "t=tt", .compute = add_pairs},
    {"addc", INTEGERS "cc", "t=tt", .compute = add, .traits = TRAIT_TAKES_CARRY, .second = carry_of_sum},
    {"sub", INTEGERS "sat cc", "t=tt", .compute = subtract, .second = borrow},
    {"subc", INTEGERS "cc", "t=tt", .compute = subtract, .traits = TRAIT_TAKES_CARRY, .second = borrow},
    {"mul", INTEGERS "lo hi wide", "w=tt", .compute = product},
    {"mad", INTEGERS "lo hi wide sat cc", "w=ttw", .compute = multiply_add, .second = carry_of_product},
    {"madc", INTEGERS "lo hi cc", "t=ttt", .compute = multiply_add, .traits = TRAIT_TAKES_CARRY,
     .second = carry_of_product},
    {"mul24", "u32 s32 lo hi", "t=tt", .compute = product_24},
    {"mad24", "u32 s32 lo hi sat", "t=ttt", .compute = multiply_add_24},
    {"sad", INTEGERS, "t=ttt", .compute = add_distance},
    {"div", INTEGERS, "t=tt", .compute = divide},
    {"rem", INTEGERS, "t=tt", .compute = remainder_of},
    {"abs", "s16 s32 s64", "t=t", .compute = absolute},
    {"neg", "s16 s32 s64", "t=t", .compute = negate},
    {"min", INTEGERS "u16x2 s16x2 relu", "t=tt", .compute = minimum},
    {"max", INTEGERS "u16x2 s16x2 relu", "t=tt", .compute = maximum},
    {"dp4a", "u32 s32", "i=iii", .compute = dot_product},
    {"dp2a", "u32 s32 lo hi", "i=iii", .compute = dot_product},
    VIDEO("vadd", "sat"),
    VIDEO("vsub", "sat"),
    VIDEO("vavrg", "sat"),
    VIDEO("vabsdiff", "sat"),
    VIDEO("vmin", "sat"),
    VIDEO("vmax", "sat"),
    VIDEO("vset", "eq ne lt le gt ge"),
    {0},
};
