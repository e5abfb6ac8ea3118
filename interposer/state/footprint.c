#include "interposer/state/footprint.h"

#include "interposer/state/storage.h"

#include <string.h>

enum { FIRST_TOUCHES = 8, MOST_TOUCHES = 1 << 16 };

void footprint_add(Footprint *footprint, const Touch *touch) {
    if (footprint->count == MOST_TOUCHES)
        return;
    if (footprint->count == footprint->capacity) {
        Footprint grown = {footprint->count, footprint->count ? 2 * footprint->count : FIRST_TOUCHES, NULL};
        grown.touches = storage_take((size_t)grown.capacity * sizeof *touch);
        if (grown.count)
            memcpy(grown.touches, footprint->touches, (size_t)grown.count * sizeof *touch);
        footprint_clear(footprint);
        *footprint = grown;
    }
    footprint->touches[footprint->count++] = *touch;
}

void footprint_clear(Footprint *footprint) {
    storage_give(footprint->touches, (size_t)footprint->capacity * sizeof *footprint->touches);
    *footprint = (Footprint){0};
}
