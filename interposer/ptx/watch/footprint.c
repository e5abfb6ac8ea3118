#include "interposer/ptx/watch/footprint.h"

#include "interposer/ptx/machine/bitmap.h"

#include <stdlib.h>

/* Of each object and deed. Leaving out the rest can hide a race, but not invent one. */
enum { MOST_STRETCHES = 1 << 14, REGION_BITS = 20 };

static uint64_t region_count(const View *view) {
    return (view->size >> REGION_BITS) + 1;
}

/* A second bitmap says in which megabytes to look, so that a vast object is not read through. */
void footprint_add(const Span *span, Deed deed) {
    View *view = span->view;
    bitmap_add(bitmap_need(&view->touched[deed], view->size), span, span->lanes);
    uint8_t *regions = bitmap_need(&view->touched_regions, region_count(view));
    uint32_t first = span->offsets[first_lane(span->lanes)] >> REGION_BITS;
    EACH_LANE (lane, span->lanes &
                         (lane_bit(first_lane(span->lanes)) | WHERE(32, span->offsets[lane] >> REGION_BITS != first))) {
        uint64_t region = (span->origin + span->offsets[lane]) >> REGION_BITS;
        bitmap_fill(regions, region, region + 1, true);
    }
}

void footprint_flag(const Span *span, Deed deed) {
    View *view = span->view;
    if (view->leaves_footprint && !(view->flag_deeds >> deed & 1))
        view->flag_deeds |= 1U << deed;
}

void footprint_clear_view(View *view) {
    for (Deed deed = 0; deed < DEED_COUNT; deed++)
        sparse_give(view->touched[deed], bitmap_bytes(view->size));
    sparse_give(view->touched_regions, bitmap_bytes(region_count(view)));
}

/* Only counts them if there is no place for them yet. */
static size_t list_stretches(const View *view, Deed deed, Stretch *stretches) {
    if (deed >= DEED_COUNT) {
        if (stretches && view->flag_deeds >> deed & 1)
            *stretches = (Stretch){view->start, view->start + view->size, deed};
        return view->flag_deeds >> deed & 1;
    }
    size_t count = 0;
    uint64_t regions = region_count(view);
    for (uint64_t region = 0;
         view->touched[deed] && (region = bitmap_find(view->touched_regions, region, regions, true)) < regions;) {
        uint64_t at = region << REGION_BITS;
        region = bitmap_find(view->touched_regions, region, regions, false);
        for (uint64_t end = least(region << REGION_BITS, view->size);
             count < MOST_STRETCHES && (at = bitmap_find(view->touched[deed], at, end, true)) < end; count++) {
            uint64_t start = at;
            at = bitmap_find(view->touched[deed], at, end, false);
            if (stretches)
                stretches[count] = (Stretch){view->start + start, view->start + at, deed};
        }
    }
    return count;
}

static size_t list_all(const PtxLaunch *launch, Stretch *stretches) {
    size_t count = 0;
    EACH (view, launch->views)
        for (Deed deed = 0; deed <= DEED_SIGNALS; deed++)
            count += list_stretches(*view, deed, stretches ? stretches + count : NULL);
    return count;
}

WorkFootprint ptx_launch_footprint(const PtxLaunch *launch) {
    size_t count = list_all(launch, NULL);
    Stretch *stretches = count ? malloc(count * sizeof *stretches) : NULL;
    return (WorkFootprint){stretches, stretches ? list_all(launch, stretches) : 0};
}
