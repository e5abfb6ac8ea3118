#include "interposer/ptx/machine/bitmap.h"

uint8_t *bitmap_need(uint8_t **bitmap, uint64_t size) {
    uint8_t *known = __atomic_load_n(bitmap, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    uint8_t *made = sparse_take(bitmap_bytes(size));
    if (__atomic_compare_exchange_n(bitmap, &known, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return made;
    sparse_give(made, bitmap_bytes(size));
    return known;
}

static void change_bits(uint8_t *byte, uint8_t bits, bool value) {
    if ((__atomic_load_n(byte, __ATOMIC_RELAXED) & bits) == (value ? bits : 0))
        return;
    if (value)
        __atomic_fetch_or(byte, bits, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(byte, (uint8_t)~bits, __ATOMIC_RELAXED);
}

void bitmap_fill(uint8_t *bitmap, uint64_t from, uint64_t to, bool value) {
    if (from >= to)
        return;
    uint64_t first = (from + 7) / 8, end = to / 8;
    uint8_t head = (uint8_t)(0xff << from % 8), tail = (uint8_t)((1 << to % 8) - 1);
    if (first > end) {
        change_bits(bitmap + end, head & tail, value);
        return;
    }
    if (from % 8)
        change_bits(bitmap + first - 1, head, value);
    if (end > first)
        memset(bitmap + first, value ? 0xff : 0, end - first);
    if (tail)
        change_bits(bitmap + end, tail, value);
}

uint64_t bitmap_find(const uint8_t *bitmap, uint64_t from, uint64_t to, bool value) {
    while (from < to) {
        uint64_t word;
        memcpy(&word, bitmap + from / 64 * 8, sizeof word);
        if ((word = (value ? word : ~word) >> from % 64))
            return least(from + (uint64_t)__builtin_ctzll(word), to);
        from = from / 64 * 64 + 64;
    }
    return to;
}

/* A run of eight lanes is as many bytes of the bitmap as each lane has bytes. */
void bitmap_add(uint8_t *bitmap, const Span *span, Mask lanes) {
    static const ROW(uint32_t, ones) = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    unsigned bytes = span->bytes;
    for (unsigned group = 0; group < GROUPS; group++) {
        uint64_t start = span->origin + span->offsets[GROUP * group];
        if (!(lanes & group_lanes(group)))
            continue;
        if (span->runs >> group & 1 && start % 8 == 0) {
            copy_element(bitmap + start / 8, ones, bytes);
        } else if (span->runs >> group & 1) {
            bitmap_fill(bitmap, start, start + GROUP * bytes, true);
        } else {
            EACH_LANE (lane, lanes & group_lanes(group)) {
                start = span->origin + span->offsets[lane];
                if (bitmap_get(bitmap, start, bytes) == (1U << bytes) - 1)
                    continue;
                if (span->view->is_shared && bytes < 8)
                    bitmap[start / 8] |= (uint8_t)(((1U << bytes) - 1) << start % 8);
                else
                    bitmap_fill(bitmap, start, start + bytes, true);
            }
        }
    }
}
