/* A treap whose priorities are a hash of the start, so that it is balanced in whatever order addresses come. */
#include "interposer/state/range_map.h"

#include "interposer/common/hash.h"

static uint64_t priority(const Range *range) {
    uint64_t hash = hash_spread(range->start);
    return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

Range *range_from(const RangeMap *map, uintptr_t address) {
    Range *next = NULL;
    for (Range *range = map->root; range;) {
        if (address < range->start) {
            next = range;
            range = range->below;
        } else if (address - range->start < range->size) {
            return range;
        } else {
            range = range->above;
        }
    }
    return next;
}

Range *range_at(const RangeMap *map, uintptr_t address) {
    Range *range = range_from(map, address);
    return range && range->start <= address ? range : NULL;
}

Range *range_before(const RangeMap *map, uintptr_t address) {
    Range *found = NULL;
    for (Range *range = map->root; range; range = range->start <= address ? range->above : range->below)
        if (range->start <= address)
            found = range;
    return found;
}

Range *range_after(const RangeMap *map, const Range *range) {
    uintptr_t end = range->start + range->size;
    return end ? range_from(map, end) : NULL;
}

void range_insert(RangeMap *map, Range *range) {
    Range **link = &map->root;
    while (*link && priority(*link) > priority(range))
        link = range->start < (*link)->start ? &(*link)->below : &(*link)->above;

    Range **below = &range->below, **above = &range->above;
    for (Range *rest = *link; rest;) {
        if (rest->start < range->start) {
            *below = rest;
            below = &rest->above;
            rest = rest->above;
        } else {
            *above = rest;
            above = &rest->below;
            rest = rest->below;
        }
    }
    *below = *above = NULL;
    *link = range;
}

void range_remove(RangeMap *map, const Range *range) {
    Range **link = &map->root;
    while (*link != range)
        link = range->start < (*link)->start ? &(*link)->below : &(*link)->above;

    Range *below = range->below, *above = range->above;
    while (below && above) {
        if (priority(below) > priority(above)) {
            *link = below;
            link = &below->above;
            below = below->above;
        } else {
            *link = above;
            link = &above->below;
            above = above->below;
        }
    }
    *link = below ? below : above;
}
