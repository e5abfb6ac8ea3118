#include "interposer/ptx/watch/order.h"

#include "interposer/ptx/machine/written.h"

/* Time begins at 1, so that no stamp is 0 and a release is never at 0. */
void order_start(Block *block) {
    const PtxLaunch *launch = block->launch;
    block->clock = 1;
    block->stamp = stamped_block(block->index) << launch->block_shift | UINT64_C(1) << launch->time_shift;
    block->has_stamped = block->has_acquired = false;
    order_barrier(block, 0);
}

/* Nothing that the block has done to its shared memory matters any more. */
void order_barrier(Block *block, uint32_t site) {
    block->barrier_time = order_tick(block);
    block->barrier_site = site;
    block->floor = block->stamp;
    block->epoch++;
    block->deferred_count = 0;
    for (View *view = block->shared; view < block->shared + block->shared_count; view++)
        if (view->written && view->written->prefix < view->size)
            written_advance(view->written);
}
