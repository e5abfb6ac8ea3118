#include "interposer/state/touches.h"

enum { MOST_DIMENSIONS = 32, RUNS_COMPARED = 64 };

typedef struct {
    size_t count, step;
} Axis;

static void insert_by_step(Axis *axes, size_t count, Axis axis) {
    for (; count && axes[count - 1].step > axis.step; count--)
        axes[count] = axes[count - 1];
    axes[count] = axis;
}

/* Of the axes that leave gaps, the longest once neighbours that continue each other are joined. */
static Axis longest_axis(const Axis *axes, size_t count) {
    Axis longest = {1, 0}, joined = {1, 0};
    for (const Axis *axis = axes; axis < axes + count; axis++) {
        joined = axis->step == joined.count * joined.step ? (Axis){joined.count * axis->count, joined.step} : *axis;
        longest = joined.count > longest.count ? joined : longest;
    }
    return longest;
}

bool touch_set_view(Touch *touch, const View *view) {
    Axis axes[MOST_DIMENSIONS];
    size_t count = 0, dense = 0, run = view->element;
    touch->address = view->address;
    for (size_t i = 0; i < view->dimensions; i++) {
        int64_t stride = view->strides[i];
        Axis axis = {(size_t)view->shape[i], (stride < 0 ? -(size_t)stride : (size_t)stride) * view->stride_unit};
        if (view->shape[i] <= 0 || count == MOST_DIMENSIONS)
            return false;
        if (axis.count > 1 && axis.step)
            insert_by_step(axes, count++, axis);
        if (stride < 0)
            touch->address -= (axis.count - 1) * axis.step;
    }
    for (; dense < count && axes[dense].step <= run; dense++)
        run += (axes[dense].count - 1) * axes[dense].step;
    Axis gapped = longest_axis(axes + dense, count - dense);
    touch->bytes = (gapped.count - 1) * gapped.step + run;
    touch->extent = gapped.step ? EXTENT_STRIDED : EXTENT_EXACT;
    touch->period = gapped.step;
    touch->run = gapped.step ? run : 0;
    return true;
}

/* The range of a strided view may be only a part of it, so nothing short of its whole block surely contains it. */
void touch_set_partial(Touch *touch) {
    touch->bytes = touch->extent == EXTENT_STRIDED ? 0 : touch->bytes;
    touch->period = touch->run = 0;
    touch->extent = EXTENT_SOMEWHERE;
}

bool touch_contains(const Touch *outer, const Touch *inner) {
    if (outer->extent == EXTENT_STRIDED)
        return touch_is_alike(outer, inner);
    return outer->extent != EXTENT_SOMEWHERE && inner->bytes && outer->address <= inner->address &&
           touch_end(inner) <= touch_end(outer);
}

/* The first of its runs that ends after the address, which may lie past its range. */
static uintptr_t run_from(const Touch *strided, uintptr_t address) {
    size_t passed = address < strided->address + strided->run
                        ? 0
                        : (address - strided->address - strided->run) / strided->period + 1;
    return strided->address + passed * strided->period;
}

static bool reaches(const Touch *touch, uintptr_t start, uintptr_t end) {
    uintptr_t first = touch->extent == EXTENT_STRIDED ? run_from(touch, start) : touch->address;
    return first < end && first < touch_end(touch) && start < touch_end(touch);
}

bool touches_meet(const Touch *one, const Touch *other) {
    if (one->extent != EXTENT_STRIDED)
        return reaches(other, one->address, touch_end(one));
    uintptr_t run = run_from(one, other->address);
    for (int i = 0; i < RUNS_COMPARED && run < touch_end(one); i++, run += one->period)
        if (reaches(other, run, run + one->run))
            return true;
    return false;
}
