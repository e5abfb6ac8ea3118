#include "interposer/ptx/machine/written.h"

#include "interposer/ptx/machine/bitmap.h"

uint32_t written_missing(const Span *span, unsigned lane) {
    const PtxWritten *written = span->view->written;
    uint64_t offset = span->origin + span->offsets[lane], prefix = written->prefix;
    uint32_t all = (1U << span->bytes) - 1,
             below = prefix > offset ? (1U << least(prefix - offset, span->bytes)) - 1 : 0;
    return all & ~below & ~(written->bits ? bitmap_get(written->bits, offset, span->bytes) : 0);
}

/* Of a run of lanes: all, none, or else the bits have to be read one by one. */
static bool judge_run(const Span *span, unsigned group, Mask *lacking) {
    const PtxWritten *written = span->view->written;
    uint64_t start = span->origin + span->offsets[GROUP * group], words[2] = {0};
    if (start < written->prefix || start % 8)
        return false;
    if (written->bits)
        copy_element(words, written->bits + start / 8, span->bytes);
    if (!words[0] && !words[1])
        *lacking |= group_lanes(group);
    return (!words[0] && !words[1]) ||
           __builtin_popcountll(words[0]) + __builtin_popcountll(words[1]) == GROUP * (int)span->bytes;
}

Mask written_search(const Span *span) {
    const PtxWritten *written = span->view->written;
    uint32_t below = (uint32_t)least(written->prefix - least(written->prefix, span->origin), UINT32_MAX);
    Mask doubtful = span->lanes & WHERE(32, span->offsets[lane] + span->bytes > below), lacking = 0;
    for (unsigned group = 0; doubtful && group < GROUPS; group++)
        if (span->runs >> group & 1 && judge_run(span, group, &lacking))
            doubtful &= ~group_lanes(group);
    const uint8_t *bits = written->bits;
    EACH_LANE (lane, doubtful)
        if ((!bits || bitmap_get(bits, span->origin + span->offsets[lane], span->bytes) != (1U << span->bytes) - 1) &&
            written_missing(span, lane))
            lacking |= lane_bit(lane);
    return lacking;
}

void written_add(const Span *span, Mask lanes) {
    PtxWritten *written = span->view->written;
    if (lanes)
        bitmap_add(bitmap_need(&written->bits, written->size), span, lanes);
}

void written_remove(PtxWritten *written, uint64_t offset, uint64_t bytes) {
    if (offset < written->prefix) {
        if (offset + bytes < written->prefix)
            bitmap_fill(bitmap_need(&written->bits, written->size), offset + bytes, written->prefix, true);
        __atomic_store_n(&written->prefix, offset, __ATOMIC_RELEASE);
    }
    if (written->bits)
        bitmap_fill(written->bits, offset, offset + bytes, false);
}

void written_advance(PtxWritten *written) {
    if (written->bits && written->prefix < written->size)
        __atomic_store_n(&written->prefix, bitmap_find(written->bits, written->prefix, written->size, false),
                         __ATOMIC_RELEASE);
}

void written_forget(PtxWritten *written) {
    written->prefix = 0;
    if (written->bits)
        memset(written->bits, 0, bitmap_bytes(written->size));
}

void ptx_written_mark(PtxWritten *written, uint64_t offset, uint64_t bytes) {
    if (offset <= written->prefix)
        written->prefix = greatest(written->prefix, offset + bytes);
    else
        bitmap_fill(bitmap_need(&written->bits, written->size), offset, offset + bytes, true);
}

/* The end of the bytes from `offset` on that are like the first. */
static uint64_t end_of_like(const PtxWritten *written, uint64_t offset, uint64_t end, bool *is_written) {
    *is_written = offset < written->prefix || (written->bits && bitmap_get(written->bits, offset, 1));
    if (offset < written->prefix)
        return least(written->prefix, end);
    return written->bits ? bitmap_find(written->bits, offset, end, !*is_written) : end;
}

/* Within one object the two ranges may overlap, and then all counts as written. */
void ptx_written_copy(PtxWritten *to, uint64_t to_offset, const PtxWritten *from, uint64_t from_offset,
                      uint64_t bytes) {
    bool overlaps = to == from && to_offset < from_offset + bytes && from_offset < to_offset + bytes;
    for (uint64_t done = 0, next; done < bytes; done = next) {
        bool is_written = true;
        next = from && !overlaps ? end_of_like(from, from_offset + done, from_offset + bytes, &is_written) - from_offset
                                 : bytes;
        (is_written ? ptx_written_mark : written_remove)(to, to_offset + done, next - done);
    }
}

void ptx_written_clear(PtxWritten *written) {
    sparse_give(written->bits, bitmap_bytes(written->size));
    *written = (PtxWritten){.size = written->size};
}
