/* The memory that CUDA knows, as blocks. All but registered blocks lie in one reserved range of addresses that the host
 * cannot touch. Pinned and managed blocks are opened to it; a device block's bytes are kept elsewhere. */
#ifndef INTERPOSER_SIMULATOR_CORE_MEMORY_H
#define INTERPOSER_SIMULATOR_CORE_MEMORY_H

#include "interposer/ptx/ptx.h"
#include "interposer/simulator/core/objects.h"

typedef enum { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_REGISTERED } MemoryKind;

/* Who may release a block. */
typedef enum {
    OWNER_PROGRAM,
    OWNER_POOL,
    OWNER_GRAPH,
    OWNER_RUNTIME,
    OWNER_RESERVATION,
    OWNER_HEAP /* a kernel's malloc */
} MemoryOwner;

/* Unused addresses after each block, so that an overrun does not land in the next. */
enum { BLOCK_GAP = 1 << 16 };

typedef struct {
    uintptr_t inverted_start; /* so that it does not count as a reference to a leaked block */
    size_t size;
    MemoryKind kind;
    MemoryOwner owner;
    Context *context; /* NULL for what outlives a reset */
    int device;
    unsigned flags;
    uint64_t id;
    bool freed;   /* by cudaFreeAsync, or a graph's block between its launches */
    char *bytes;  /* of a device block */
    void *source; /* the handle of its pool, or of the physical memory that it maps */
    PtxWritten written;
    const PtxVariable *variable; /* if it is one */
    struct {
        bool read_mostly;
        int preferred_location, last_prefetch;
    } advice;
} Block;

static inline char *block_start(const Block *block) {
    return (char *)~block->inverted_start;
}

/* NULL where all counts as written: the host's stores are not seen, and variables and arrays start as they should. */
static inline PtxWritten *block_written(Block *block) {
    bool is_tracked =
        block && block->kind == MEMORY_DEVICE && block->owner != OWNER_RUNTIME && block->owner != OWNER_RESERVATION;
    return is_tracked ? &block->written : NULL;
}

/* Returns NULL when the device is full. The block belongs to the program until its owner is changed. */
Block *memory_allocate(MemoryKind kind, size_t size, Context *context, int device);
Block *memory_register(void *start, size_t size, Context *context);
/* A mapping is a device block within a reservation, which owns its bytes. */
Block *memory_map(void *start, size_t size, char *bytes, int device);
void memory_release(Block *block);
void memory_release_context(const Context *context);

/* Reservations are kept apart: only these functions see them. */
Block *memory_reserve(size_t size, size_t alignment);
Block *memory_find_reservation(const void *address);
void memory_release_reservation(Block *reservation);

Block *memory_find(const void *address);
Block *memory_find_overlap(const void *start, size_t size);
Block *memory_find_start(const void *start);
bool block_holds(const Block *block, const void *start, size_t size);

/* Where the bytes at this address are kept; NULL for a range that has been freed or that leaves its block. */
char *memory_bytes(const void *start, size_t size);
/* Zeroes bytes, and returns whole pages of a large device block to the system. */
void memory_zero(const void *start, size_t size);
size_t memory_available(int device);
void memory_charge(int device, ptrdiff_t bytes);

#endif
