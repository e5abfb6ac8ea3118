/* A bit for each byte of an object. Several cores may change one at once. */
#ifndef INTERPOSER_PTX_MACHINE_BITMAP_H
#define INTERPOSER_PTX_MACHINE_BITMAP_H

#include "interposer/ptx/machine/span.h"

static inline size_t bitmap_bytes(uint64_t size) {
    return size / 8 + 8;
}

/* Makes it if it is not there. */
uint8_t *bitmap_need(uint8_t **bitmap, uint64_t size);
void bitmap_fill(uint8_t *bitmap, uint64_t from, uint64_t to, bool value);
/* The first bit from `from` on that has the value, or else `to`. */
uint64_t bitmap_find(const uint8_t *bitmap, uint64_t from, uint64_t to, bool value);
/* Sets the bytes that some lanes of a span access. */
void bitmap_add(uint8_t *bitmap, const Span *span, Mask lanes);

/* Up to 24 bits. */
INLINE uint32_t bitmap_get(const uint8_t *bitmap, uint64_t from, unsigned count) {
    uint32_t word;
    memcpy(&word, bitmap + from / 8, sizeof word);
    return word >> from % 8 & ((1U << count) - 1);
}

#endif
