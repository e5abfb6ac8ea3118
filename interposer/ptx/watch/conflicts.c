#include "interposer/ptx/watch/conflicts.h"

#include "interposer/ptx/watch/incidents.h"

static uint32_t thread_in(Stamp stamp) {
    return (stamp & THREAD_MASK) >> THREAD_SHIFT;
}

static uint32_t time_in(const PtxLaunch *launch, Stamp stamp) {
    return (uint32_t)(stamp >> launch->time_shift) & launch->last_time;
}

static bool in_same_block(const PtxLaunch *launch, Stamp one, Stamp other) {
    return !((one ^ other) >> launch->block_shift);
}

/* A lock may be given back by a plain store after a fence, and then taken by a swap whose answer is looked at. */
static bool may_take_lock(const Instruction *swap) {
    return swap && !swap->is_result_unused && !has(swap, WORD_min) && !has(swap, WORD_max);
}

static bool is_ordered(const Visit *visit, Stamp old, Stamp stamp) {
    const Block *block = visit->block;
    const PtxLaunch *launch = block->launch;
    uint32_t time = time_in(launch, old), thread = thread_in(old), own = thread_in(stamp);
    bool takes_lock = kind_of(stamp) == KIND_SWAP && may_take_lock(visit->instruction);
    if (!in_same_block(launch, old, stamp)) {
        uint32_t released = atomic_load_explicit(&launch->released[old >> launch->block_shift], memory_order_acquire);
        return visit->view->is_shared || (released && takes_lock) ||
               (block->has_acquired && (time < released || released == launch->last_time));
    }
    if (thread == own || time < block->barrier_time || time == launch->last_time)
        return true;
    const Warp *other = &block->warps[thread / LANES], *warp = visit->warp;
    if (!warp)
        return false;
    return (other == warp && time < warp->met[thread % LANES] && time < warp->met[own % LANES]) ||
           (time < other->released && time < warp->acquired) || (other->released && takes_lock);
}

static bool conflicts(Stamp old, Stamp stamp) {
#define WITH(kind) (1 << KIND_##kind)
    static const uint8_t earlier_kinds[] = {
        [KIND_READ] = WITH(WRITE) | WITH(ACCUMULATE),
        [KIND_PEEK] = WITH(WRITE),
        [KIND_WRITE] = WITH(READ) | WITH(PEEK) | WITH(WRITE) | WITH(SILENT) | WITH(ACCUMULATE) | WITH(SWAP),
        [KIND_SILENT] = WITH(ACCUMULATE),
        [KIND_ACCUMULATE] = WITH(READ) | WITH(WRITE) | WITH(SILENT),
        [KIND_SWAP] = WITH(WRITE),
    };
    return old & stamp & WHOLE_WORD && earlier_kinds[kind_of(stamp)] >> kind_of(old) & 1;
}

static Witness witness_in(const Visit *visit, Stamp stamp) {
    const PtxLaunch *launch = visit->block->launch;
    uint32_t site = (uint32_t)(stamp >> SITE_SHIFT) & last_site(launch);
    return (Witness){site < last_site(launch) ? launch->kernel->sites.items[site] : NULL, NULL,
                     stamp >> launch->block_shift, thread_in(stamp),
                     kind_of(stamp) < KIND_WRITE        ? DEED_READS
                     : kind_of(stamp) < KIND_ACCUMULATE ? DEED_WRITES
                                                        : DEED_UPDATES};
}

/* Which warp happened to run first says nothing. The later access is the one further from the last barrier. */
static bool is_later(const Visit *visit, const Witness *one, const Witness *other) {
    bool is_one_block = one->block == other->block;
    if (!one->instruction || (is_one_block && one->thread / LANES == other->thread / LANES))
        return false;
    uint32_t start = is_one_block ? visit->block->barrier_site : 0;
    if (one->instruction->site != other->instruction->site)
        return one->instruction->site - start > other->instruction->site - start;
    return is_one_block ? one->thread > other->thread : one->block > other->block;
}

static void report(const Visit *visit, Stamp old, Stamp stamp, uint64_t offset) {
    Witness earlier = witness_in(visit, old),
            own = witness_of(visit->warp, visit->instruction, thread_in(stamp) % LANES);
    if (!visit->block->launch->may_race)
        visit->block->launch->may_race = true;
    own.deed = witness_in(visit, stamp).deed;
    earlier.block = in_same_block(visit->block->launch, old, stamp) ? own.block : earlier.block;
    bool is_swapped = is_later(visit, &earlier, &own);
    uint64_t address = visit->view->start + offset / 4 * 4 + (unsigned)__builtin_ctzll((old & stamp) >> BYTES_SHIFT);
    incident_report(visit->warp, &(Report){INCIDENT_RACE, is_swapped ? earlier : own, is_swapped ? own : earlier,
                                           .address = address, .view = visit->view});
}

/* Reports a race with an old stamp, and says how much it is worth keeping beside the new one. */
static int judge(const Visit *visit, Stamp old, Stamp stamp, uint64_t offset) {
    if (old < visit->floor)
        return 0;
    bool wrote = old & KIND_WRITE;
    if (is_ordered(visit, old, stamp))
        return supersedes(stamp, old) ? 0 : 3;
    if (visit->warp && conflicts(old, stamp))
        report(visit, old, stamp, offset);
    if (kind_of(stamp) == KIND_SILENT && kind_of(old) <= KIND_SILENT && wrote && old & stamp & WHOLE_WORD)
        return 0;
    return wrote ? 3 : in_same_block(visit->block->launch, old, stamp) ? 1 : 2;
}

/* Blocks that only read a word, or only update it, leave it alone once another has: it stays in their caches. */
static bool adds_nothing(const Visit *visit, Stamp old, Stamp second, Stamp stamp) {
    const PtxLaunch *launch = visit->block->launch;
    bool commutes = kind_of(stamp) <= KIND_PEEK || kind_of(stamp) >= KIND_ACCUMULATE;
    if (!commutes || visit->view->is_shared || (old ^ stamp) & (KIND_MASK | WHOLE_WORD))
        return false;
    return second ? kind_of(second) == kind_of(stamp) && !in_same_block(launch, old, second) : false;
}

void conflicts_weigh(const Visit *visit, Page *page, uint64_t offset, Stamp old, Stamp stamp) {
    size_t index = offset % PAGE_BYTES / 4;
    Stamp second = old & HAS_SECOND ? __atomic_load_n(&page->seconds[index], __ATOMIC_RELAXED) : 0;
    old &= ~(Stamp)HAS_SECOND;
    if (adds_nothing(visit, old, second, stamp))
        return;
    int old_worth = judge(visit, old, stamp, offset), second_worth = judge(visit, second, stamp, offset);
    Stamp kept = !old_worth && !second_worth ? 0 : old_worth > second_worth ? old : second;
    Stamp *seconds = kept ? page_seconds(visit->block->worker, page, visit->view->is_shared) : NULL;
    if (seconds && kept != second)
        __atomic_store_n(&seconds[index], kept, __ATOMIC_RELAXED);
    if (seconds || !kept || stamp & KIND_WRITE || old_worth < 2)
        __atomic_store_n(&page->stamps[index], seconds ? stamp | HAS_SECOND : stamp, __ATOMIC_RELEASE);
}
