/* The processor's floating-point mode, which belongs to the thread. */
#ifndef INTERPOSER_PTX_COMPUTE_FLOAT_MODE_H
#define INTERPOSER_PTX_COMPUTE_FLOAT_MODE_H

#include "interposer/ptx/compute/formats.h"

/* float_mode_plain has subnormal numbers and no traps. No processor rounds away from a tie: that gives the nearest. */
#ifdef __x86_64__

static inline unsigned float_mode_get(void) {
    return __builtin_ia32_stmxcsr();
}

static inline void float_mode_set(unsigned mode) {
    __builtin_ia32_ldmxcsr(mode);
}

static inline unsigned float_mode_plain(Rounding rounding) {
    return 0x1f80 | (rounding % 4) << 13; /* the first four are in the processor's order */
}

#else

static inline unsigned float_mode_get(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return (unsigned)mode;
}

static inline void float_mode_set(unsigned mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

static inline unsigned float_mode_plain(Rounding rounding) {
    return (rounding == ROUND_UP ? 1U : rounding == ROUND_DOWN ? 2U : rounding == ROUND_ZERO ? 3U : 0U) << 22;
}

#endif

#endif
