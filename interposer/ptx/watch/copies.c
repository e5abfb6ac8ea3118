#include "interposer/ptx/watch/copies.h"

#include "interposer/ptx/watch/incidents.h"

/* A warp that has more in flight is not followed any further. */
enum { MOST_IN_FLIGHT = 4096, THREAD_BITS = 10 };

typedef struct {
    Span span;
    int64_t group;
} Flight;

struct Copies {
    int64_t groups; /* that have been committed */
    uint32_t count, capacity;
    Flight flights[];
};

static struct Copies *make_room(Warp *warp) {
    struct Copies *old = warp->copies;
    if (old && old->count < old->capacity)
        return old;
    uint32_t capacity = old ? 4 * old->capacity : 4;
    if (capacity > MOST_IN_FLIGHT)
        return NULL;
    warp->copies = heap_grow(old, sizeof *old + capacity / 4 * sizeof(Flight), sizeof *old + capacity * sizeof(Flight));
    warp->copies->capacity = capacity;
    return warp->copies;
}

static void mark(const Warp *warp, const Span *span, bool is_in_flight) {
    EACH_LANE (lane, span->lanes) {
        uint32_t copier = is_in_flight ? (span->instruction->site + 1) << THREAD_BITS | thread_of(warp, lane) : 0;
        for (unsigned at = 0; at < span->bytes; at += 4)
            span->view->copiers[(span->offsets[lane] + at) / 4] = copier;
    }
}

void copies_begin(Warp *warp, const Span *span) {
    View *view = span->view;
    struct Copies *copies = view && view->is_shared && view->is_watched ? make_room(warp) : NULL;
    if (!copies)
        return;
    if (!view->copiers)
        view->copiers = heap_take(align_up(view->size, sizeof *view->copiers));
    copies->flights[copies->count++] = (Flight){*span, copies->groups};
    mark(warp, span, true);
}

void copies_commit(Warp *warp) {
    if (warp->copies)
        warp->copies->groups++;
}

void copies_wait(Warp *warp, int64_t groups) {
    struct Copies *copies = warp->copies;
    if (!copies)
        return;
    uint32_t ended = 0;
    while (ended < copies->count && copies->flights[ended].group < copies->groups - groups)
        mark(warp, &copies->flights[ended++].span, false);
    copies->count -= ended;
    memmove(copies->flights, copies->flights + ended, copies->count * sizeof(Flight));
}

void copies_check_read(Warp *warp, const Span *span) {
    const Block *block = warp->block;
    EACH_LANE (lane, span->lanes) {
        for (uint32_t offset = span->offsets[lane]; offset < span->offsets[lane] + span->bytes; offset += 4) {
            uint32_t copier = span->view->copiers[offset / 4];
            if (!copier)
                continue;
            Witness other = {block->launch->kernel->sites.items[(copier >> THREAD_BITS) - 1], NULL, block->index,
                             copier % (1 << THREAD_BITS), DEED_WRITES};
            incident_report(warp, &(Report){INCIDENT_COPY_IN_FLIGHT,
                                            witness_of(warp, span->instruction, span_lane(span, lane)), other,
                                            span->view->start + offset, .view = span->view});
            return;
        }
    }
}

void copies_clear(Warp *warp) {
    copies_wait(warp, -1);
    heap_give(warp->copies);
    warp->copies = NULL;
}
