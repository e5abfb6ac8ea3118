/* Two things about the C library's heap: where some of the program's blocks begin, so that a copy can be held to their
 * size, and which blocks are CUDA's own, so that its records of an allocation do not count as the program holding it.
 * The allocator's hooks take no lock. */
#ifndef INTERPOSER_STATE_HEAP_H
#define INTERPOSER_STATE_HEAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `sample` is a block of the C library's. */
void heap_begin(void *sample);
void heap_note_block(const void *block, size_t bytes);
/* For a framework, which allocates thousands of small blocks in each step and copies from none of them. */
void heap_skip_small_blocks(void);
/* The bytes up to the end of the live block that holds the address, or 0 if none is known. The caller holds the lock.
 */
size_t heap_room_at(uintptr_t address);

/* A block of CUDA's is this much longer than it asked for, and ends in a seal. */
enum { HEAP_SEAL_BYTES = 2 * sizeof(uintptr_t) };

void heap_seal(void *block);
/* Both forget the block and break its seal. A release also wipes a block of CUDA's, and returns whether it was one. */
void heap_before_resize(void *block);
bool heap_before_release(void *block, bool may_be_held);
/* The C library overwrites the start of a freed block. The main thread keeps those words of blocks that `may_be_held`
 * until it next creates or launches something: what it drops after that, it held to the end. */
void heap_forget_dropped(void);
void heap_visit_dropped(void visit(uintptr_t word));

/* If these two words, copied from `address`, are a seal: how many bytes of its block lie before it. Otherwise 0. */
size_t heap_sealed_bytes(const uintptr_t words[2], uintptr_t address);

/* Most blocks concern none of this, and these tell so without a call. The size is 0 unless blocks are known to begin
 * with glibc's header: a word of their size, which includes itself, and three flags. */
extern __attribute__((visibility("hidden"))) atomic_size_t heap_ignored_below;

#define HEAP_SEAL_KEY UINT64_C(0xc3a5c85c97cb3127)

static inline bool heap_ignores_size(size_t bytes) {
    return bytes < atomic_load_explicit(&heap_ignored_below, memory_order_relaxed);
}

static inline size_t heap_size_in_header(const void *block) {
    enum { FLAGS = 7, IS_MAPPED = 2 };
    size_t header = ((const size_t *)block)[-1];
    return header & IS_MAPPED ? SIZE_MAX : (header & ~(size_t)FLAGS) - sizeof header;
}

static inline bool heap_ignores_block(const void *block) {
    if (!heap_ignores_size(0) || !heap_ignores_size(heap_size_in_header(block)))
        return false;
    const uintptr_t *seal = (const uintptr_t *)((const char *)block + heap_size_in_header(block) - HEAP_SEAL_BYTES);
    return *seal != ((uintptr_t)seal ^ HEAP_SEAL_KEY);
}

#endif
