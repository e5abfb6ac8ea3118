/* What orders the accesses of different threads. Each block has a clock, which ticks at such an event if anything was
 * accessed since the last. An access is before all that its block does after a barrier, and before what a lane does
 * after both have been in a warp's meeting.
 *
 * A fence, an atomic operation or a volatile store releases what its warp did; an atomic operation whose result is
 * used, or a volatile load, acquires. Which flag that was is not followed, which can hide a race, not invent one. */
#ifndef INTERPOSER_PTX_WATCH_ORDER_H
#define INTERPOSER_PTX_WATCH_ORDER_H

#include "interposer/ptx/machine/machine.h"

/* How many blocks a stamp tells apart. */
enum { STAMPED_BLOCK_BITS = 24 };

static inline uint64_t stamped_block(uint64_t index) {
    return low_bits(index, STAMPED_BLOCK_BITS);
}

static inline uint32_t order_tick(Block *block) {
    if (block->has_stamped && block->clock < block->launch->last_time) {
        block->clock++;
        block->stamp += UINT64_C(1) << block->launch->time_shift;
    }
    block->has_stamped = false;
    return block->clock;
}

/* `site` is that of the first access after it. */
void order_barrier(Block *block, uint32_t site);
void order_start(Block *block);

static inline void order_meet(Warp *warp, Mask lanes) {
    uint32_t now = order_tick(warp->block);
    ALL (lane)
        warp->met[lane] = choose_32(lanes, lane, now, warp->met[lane]);
}

static inline void order_release(Warp *warp, bool is_global) {
    Block *block = warp->block;
    warp->released = order_tick(block);
    if (is_global && block->launch->released)
        atomic_store_explicit(&block->launch->released[stamped_block(block->index)], warp->released,
                              memory_order_release);
}

static inline void order_acquire(Warp *warp, bool is_global) {
    warp->acquired = order_tick(warp->block);
    warp->block->has_acquired |= is_global;
}

#endif
