/* Which bytes a touch reaches. */
#ifndef INTERPOSER_STATE_TOUCHES_H
#define INTERPOSER_STATE_TOUCHES_H

#include "interposer/state/memory.h"

/* An array, as frameworks describe one. */
typedef struct {
    uintptr_t address; /* of the element whose indices are 0 */
    size_t element;    /* in bytes */
    size_t dimensions;
    const int64_t *shape, *strides;
    size_t stride_unit; /* in bytes */
} View;

/* Sets the range and extent to those of the view, or to a part of it where its pattern is too complex. Returns false
 * for a view that is empty or makes no sense. */
bool touch_set_view(Touch *touch, const View *view);
/* For work that picks some elements of a view. */
void touch_set_partial(Touch *touch);

/* Whether `outer` surely reaches every byte that `inner` may. */
bool touch_contains(const Touch *outer, const Touch *inner);
/* Whether the ranges, less the gaps of a strided one, share a byte. */
bool touches_meet(const Touch *one, const Touch *other);

static inline uintptr_t touch_end(const Touch *touch) {
    return touch->address + (touch->bytes ? touch->bytes : 1);
}

static inline bool touch_is_alike(const Touch *one, const Touch *other) {
    return one->address == other->address && one->bytes == other->bytes && one->extent == other->extent &&
           one->period == other->period && one->run == other->run;
}

/* A kernel's argument counts as read when nothing says that it is written. */
static inline bool touch_surely_reads(const Touch *touch) {
    return touch->mode == TOUCH_READS && (touch->extent == EXTENT_EXACT || touch->extent == EXTENT_STRIDED);
}

#endif
