#include "interposer/state/deferred.h"

#include "interposer/state/tracker.h"

/* A block is one word: its start and then its size, both in the allocator's units. */
enum { SLOT_BITS = 9, UNIT = 512, SIZE_BITS = 24 };

static _Atomic uint64_t slots[1 << SLOT_BITS];
static atomic_bool has_any;

static _Atomic uint64_t *slot_of(uintptr_t start) {
    return &slots[start * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
}

static uintptr_t start_of(uint64_t block) {
    return (block >> SIZE_BITS) * UNIT;
}

bool deferred_add(uintptr_t start, size_t size) {
    uint64_t empty = 0, block = start / UNIT << SIZE_BITS | size / UNIT;
    if ((start | size) % UNIT || size / UNIT >> SIZE_BITS ||
        !atomic_compare_exchange_strong(slot_of(start), &empty, block))
        return false;
    if (!has_any)
        has_any = true;
    return true;
}

bool deferred_release(uintptr_t start) {
    uint64_t block = *slot_of(start);
    return start_of(block) == start && atomic_compare_exchange_strong(slot_of(start), &block, 0);
}

void deferred_flush(void) {
    if (!has_any)
        return;
    has_any = false;
    for (_Atomic uint64_t *slot = slots; slot < slots + (1 << SLOT_BITS); slot++) {
        uint64_t block = *slot ? atomic_exchange(slot, 0) : 0;
        if (block)
            tracker_add_block(POOL_PYTORCH, start_of(block), block % (1 << SIZE_BITS) * UNIT, 0);
    }
}
