/* The two 16-bit formats, without branches, for loops over lanes. A float holds over twice the bits of either, so a sum
 * or a product that is rounded to a float first is still rounded correctly. */
#ifndef INTERPOSER_PTX_COMPUTE_HALVES_H
#define INTERPOSER_PTX_COMPUTE_HALVES_H

#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/program/lanes.h"

#include <math.h>

INLINE uint32_t single_of_half(uint32_t half) {
    uint32_t magnitude = (half & 0x7fff) << 13, sign = (half & 0x8000) << 16;
    uint32_t finite = bits_of_float(float_of(magnitude + (112 << 23)));
    uint32_t tiny = bits_of_float(float_of(magnitude + (113 << 23)) - 0x1p-14F);
    uint32_t value = magnitude < 1 << 23 ? tiny : magnitude == 31 << 23 ? 0x7f800000 : finite;
    return magnitude > 31 << 23 ? INT32_MAX : sign | value;
}

/* Adding a half to a subnormal result leaves its bits, rounded, at the bottom. */
INLINE uint32_t half_of_single(uint32_t bits) {
    uint32_t magnitude = bits & INT32_MAX;
    uint32_t tiny = bits_of_float(float_of(magnitude) + 0.5F) - bits_of_float(0.5F);
    uint32_t normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t value = magnitude < 113 << 23 ? tiny : normal < 0x7c00 ? normal : 0x7c00;
    return magnitude > 0x7f800000 ? 0x7fff : (bits >> 16 & 0x8000) | value;
}

INLINE uint32_t bfloat_of_single(uint32_t bits) {
    return (bits & INT32_MAX) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE uint32_t single_of_bfloat(uint32_t bfloat) {
    return bfloat << 16;
}

/* A fused product's last bit says whether it was inexact, so that it can be rounded again. */
INLINE float sticky_fuse(float x, float y, float z) {
    double product = (double)x * y, sum = product + z, from_z = sum - product;
    float rounded = (float)sum;
    double error = (sum - rounded) + ((product - (sum - from_z)) + (z - from_z));
    uint32_t bits = bits_of_float(rounded), is_inexact = (fabs(error) > 0) & (fabsf(rounded) < INFINITY);
    uint32_t is_too_large = (uint32_t)((bits_of_double(error) ^ bits_of_double(sum)) >> 63);
    return float_of((bits - (is_inexact & is_too_large)) | is_inexact);
}

#endif
