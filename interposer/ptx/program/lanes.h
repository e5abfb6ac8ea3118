/* Loops over a warp's 32 lanes, in plain C that the compiler turns into vector instructions. */
#ifndef INTERPOSER_PTX_PROGRAM_LANES_H
#define INTERPOSER_PTX_PROGRAM_LANES_H

#include "interposer/ptx/program/program.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define ROW(Type, name) _Alignas(32) Type name[LANES]

#define ALL(lane) for (int lane = 0; lane < LANES; lane++)
#define EACH_LANE(lane, mask)                                                                                          \
    for (Mask lane##_rest = (mask), lane; lane##_rest && (lane = first_lane(lane##_rest), true);                       \
         lane##_rest &= lane##_rest - 1)

INLINE Mask lane_bit(unsigned lane) {
    return (Mask)1 << lane;
}

INLINE unsigned first_lane(Mask lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

#define EIGHT_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n), 16U << (n), 32U << (n), 64U << (n), 128U << (n)
static const ROW(uint32_t, lane_bits_32) = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)};
static const ROW(uint64_t, lane_bits_64) = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)};

/* `chosen` if the lane is in the mask, and otherwise `other`. */
INLINE uint32_t choose_32(Mask mask, int lane, uint32_t chosen, uint32_t other) {
    return other ^ ((other ^ chosen) & -(uint32_t)((mask & lane_bits_32[lane]) == lane_bits_32[lane]));
}

INLINE uint64_t choose_64(Mask mask, int lane, uint64_t chosen, uint64_t other) {
    return other ^ ((other ^ chosen) & -(uint64_t)((mask & lane_bits_64[lane]) == lane_bits_64[lane]));
}

#ifdef __AVX2__
#define SIGNS_32(at) _mm256_movemask_ps(_mm256_load_ps((const float *)(at)))
#define SIGNS_64(at) _mm256_movemask_pd(_mm256_load_pd((const double *)(at)))
enum { VECTOR_BYTES = 32 };
#elif defined(__aarch64__)
#define SIGNS_32(at) vaddvq_u32(vld1q_u32((const uint32_t *)(at)) & vld1q_u32(lane_bits_32))
#define SIGNS_64(at) vaddvq_u64(vld1q_u64((const uint64_t *)(at)) & vld1q_u64(lane_bits_64))
enum { VECTOR_BYTES = 16 };
#else
#define SIGNS_32(at) _mm_movemask_ps(_mm_load_ps((const float *)(at)))
#define SIGNS_64(at) _mm_movemask_pd(_mm_load_pd((const double *)(at)))
enum { VECTOR_BYTES = 16 };
#endif

/* One of the processor's vectors, for the loops that the compiler would take apart. Any address may hold one. */
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
typedef int64_t Longs __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
enum { WORDS = VECTOR_BYTES / 4, LONGS = VECTOR_BYTES / 8 };

#define WORDS_AT(address) (*(Words *)(address))
#define LONGS_AT(address) (*(Longs *)(address))
#define UNROLLED _Pragma("GCC unroll 32")

#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
static const ROW(uint32_t, lane_numbers_32) = {EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)};
static const ROW(int64_t, lane_numbers_64) = {EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)};

INLINE Mask signs_of(Words words) {
#ifdef __AVX2__
    return (Mask)_mm256_movemask_ps((__m256)words);
#elif defined(__aarch64__)
    return vaddvq_u32(vcltzq_s32((int32x4_t)words) & vld1q_u32(lane_bits_32));
#else
    return (Mask)_mm_movemask_ps((__m128)words);
#endif
}

INLINE bool is_zero(Words words) {
    return signs_of((Words)(words == 0)) == (1U << WORDS) - 1;
}

/* For as many words as a vector has longs. */
INLINE Longs words_agree(const char *one, const char *other) {
#ifdef __AVX2__
    return (Longs)_mm256_cvtepi32_epi64(
        _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)one), _mm_loadu_si128((const __m128i *)other)));
#elif defined(__aarch64__)
    return (Longs)vmovl_s32(
        (int32x2_t)vceq_u32((uint32x2_t)vld1_u8((const uint8_t *)one), (uint32x2_t)vld1_u8((const uint8_t *)other)));
#else
    __m128i equal = _mm_cmpeq_epi32(_mm_loadl_epi64((const __m128i *)one), _mm_loadl_epi64((const __m128i *)other));
    return (Longs)_mm_unpacklo_epi32(equal, equal);
#endif
}

/* The lanes for which a condition on `lane` holds. `bits` is the width of what it compares. */
#define WHERE(bits, condition)                                                                                         \
    __extension__({                                                                                                    \
        ROW(int##bits##_t, truths);                                                                                    \
        ALL (lane)                                                                                                     \
            truths[lane] = -(int##bits##_t)(condition);                                                                \
        Mask found = 0;                                                                                                \
        for (int first = 0; first < LANES; first += 8 * VECTOR_BYTES / (bits))                                         \
            found |= (Mask)SIGNS_##bits(truths + first) << first;                                                      \
        found;                                                                                                         \
    })

/* Stores a row's values for some lanes, and leaves those of the others. */
#define DEFINE_COMMIT(bits)                                                                                            \
    INLINE void commit_##bits(void *restrict row, const void *restrict values, Mask lanes) {                           \
        uint##bits##_t *to = row;                                                                                      \
        const uint##bits##_t *from = values;                                                                           \
        if (lanes == ALL_LANES)                                                                                        \
            ALL (lane)                                                                                                 \
                to[lane] = from[lane];                                                                                 \
        else                                                                                                           \
            ALL (lane)                                                                                                 \
                to[lane] = choose_##bits(lanes, lane, from[lane], to[lane]);                                           \
    }
DEFINE_COMMIT(32)
DEFINE_COMMIT(64)

INLINE void commit_mask(void *row, Mask values, Mask lanes) {
    *(Mask *)row = (*(Mask *)row & ~lanes) | (values & lanes);
}

INLINE void *row_in(char *base, Operand operand) {
    return __builtin_assume_aligned(base + (operand & -(Operand)OPERAND_UNIT), OPERAND_UNIT);
}

INLINE void row_store(char *base, Operand operand, const uint64_t *values, Mask lanes) {
    ROW(uint32_t, narrow);
    if (operand_holds(operand) == HOLDS_64) {
        commit_64(row_in(base, operand), values, lanes);
        return;
    }
    ALL (lane)
        narrow[lane] = (uint32_t)values[lane];
    if (operand_holds(operand) == HOLDS_32)
        commit_32(row_in(base, operand), narrow, lanes);
    else
        commit_mask(row_in(base, operand), WHERE(32, narrow[lane] & 1), lanes);
}

static inline void row_fill(char *base, Operand operand, uint64_t value) {
    ROW(uint64_t, values);
    ALL (lane)
        values[lane] = value;
    row_store(base, operand, values, ALL_LANES);
}

/* Each size is spelled out so that it is one instruction, which other cores see whole. */
INLINE void copy_number(void *to, const void *from, unsigned bytes) {
    switch (bytes) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
    }
}

#endif
