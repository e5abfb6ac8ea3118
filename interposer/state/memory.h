/* The memory that CUDA has handed out, and the unfinished work that touches it. */
#ifndef INTERPOSER_STATE_MEMORY_H
#define INTERPOSER_STATE_MEMORY_H

#include "interposer/common/processor.h"
#include "interposer/state/order.h"
#include "interposer/state/resource.h"

#include <stdatomic.h>

typedef enum {
    SOURCE_ALLOCATED,
    SOURCE_STREAM_ORDERED,
    SOURCE_GRAPH,      /* comes and goes each time a graph runs */
    SOURCE_REGISTERED, /* the program's own memory, pinned */
    SOURCE_MAPPED,     /* a symbol, IPC or virtual memory: others own it, and its neighbour may continue it */
    SOURCE_BLOCK,      /* a part of another allocation, cut by a pool */
} MemorySource;

/* Whose block it is. A framework's block is one array; a program declares its own through cudaguard.h. */
typedef enum { POOL_PROGRAM, POOL_PYTORCH, POOL_CUPY } Pool;

typedef enum { TOUCH_READS, TOUCH_MAY_WRITE, TOUCH_WRITES, TOUCH_ALLOCATES } TouchMode;

typedef enum {
    EXTENT_EXACT,     /* every byte of the range */
    EXTENT_SOMEWHERE, /* calls do not show which bytes */
    EXTENT_LIKELY,    /* the range that a kernel's size and arguments suggest */
    EXTENT_STRIDED,   /* the first `run` bytes of every `period` in the range */
} TouchExtent;

typedef struct {
    uintptr_t address;
    size_t bytes; /* from the first byte to the last; 0 if it is not known */
    bool kernel;  /* and not a copy or memset */
    uint8_t mode; /* a TouchMode */
    uint8_t extent;
    bool in_field;     /* found inside a struct, where it may be a leftover in padding */
    bool is_operand;   /* a framework has said what is done to it */
    bool is_inherited; /* from a released block that lay where this one does */
    bool is_scratch; /* in a graph: the capture allocated the block, and may use it for as long as nothing else does */
    StackId stack;
    uint32_t block; /* in a graph: the serial of a framework's block, or 0 */
    size_t period, run;
} Touch;

typedef struct Access {
    Touch touch;
    Moment moment;
    struct Access *older;
} Access;

enum { EMBEDDED_WORDS = 4 };

/* Words of an upload that may be addresses of pageable memory. An int and the padding after it can look like one. */
typedef struct {
    uintptr_t start, end; /* where they lie */
    uintptr_t values[EMBEDDED_WORDS];
    int count;
    StackId stack;
} Embedded;

typedef struct {
    Resource resource;
    Access *accesses; /* the newest few */
    Embedded *embedded;
    uint8_t space;    /* a MemorySpace */
    uint8_t source;   /* a MemorySource */
    bool aliased;     /* pinned memory that the program also treats as the device's */
    bool divided;     /* has blocks */
    bool replayed;    /* in a graph's pool: replays use it, whatever the allocator says of its blocks */
    bool unwatchable; /* its pages must stay as they are */
    uint32_t lent_in; /* the last spell of system calls that were given it: see watches.c */

    /* A block's. */
    uint8_t pool;
    bool captured;   /* allocated by a thread while it captured a graph */
    bool is_trimmed; /* its slack is known */
    uint32_t serial;
    uint32_t slack;          /* at its end, by which the allocator rounded it up */
    StackId earlier_release; /* of the block that lay here before */
    uint64_t changed;        /* how much work had been queued at its allocation or release */
    uint64_t filled_from;    /* if operators were skipped at its allocation, and no write is known: the next ticket */
} Allocation;

enum { GRANULE_BITS = 21, GRANULE_WORDS = (1 << (ADDRESS_BITS - GRANULE_BITS)) / 64 };

/* A bit for every 2 MiB that ever held an allocation. Only the pages that are written take memory. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t memory_granules[GRANULE_WORDS];

/* The first and the last granule that ever did. The heap and the stack mostly lie outside, and so cost no page of it.
 */
extern __attribute__((visibility("hidden"))) _Atomic uintptr_t memory_bounds[2];

/* False for nearly all that CUDA never handed out. It needs no lock and costs a few loads. */
static inline bool memory_may_be_tracked(uintptr_t address) {
    uintptr_t granule = address >> GRANULE_BITS;
    return granule >= atomic_load_explicit(&memory_bounds[0], memory_order_relaxed) &&
           granule <= atomic_load_explicit(&memory_bounds[1], memory_order_relaxed) &&
           atomic_load_explicit(&memory_granules[granule / 64], memory_order_relaxed) >> granule % 64 & 1;
}

/* The allocation, live or released, that holds the address. CUDA arrays are found by their handle. */
Allocation *memory_at(uintptr_t address);
/* The same, but a declared block in place of the allocation that it is cut from. */
Allocation *memory_block_at(uintptr_t address);
/* A block of a live allocation that starts there, if it is at hand. */
Allocation *memory_recent_block(uintptr_t start);
/* The last that starts at or below the address. */
Allocation *memory_before(uintptr_t address);
/* For going through them in order: the first that ends after the address, and the next. */
Allocation *memory_from(uintptr_t address);
Allocation *memory_after(const Allocation *allocation);

/* Whatever was known of these addresses is forgotten. */
Allocation *memory_add(uintptr_t start, size_t size, MemorySpace space, MemorySource source);
void memory_release(Allocation *allocation, const ApiFunction *releaser, StackId stack);
/* After a release that failed. */
void memory_revive(Allocation *allocation);
void memory_forget(Allocation *allocation);
/* A new block, which inherits the unfinished work on those that it replaces. */
Allocation *memory_add_block(uintptr_t start, size_t size, MemorySpace space);
/* The same for a framework's block that is handed out again as it is. */
Allocation *memory_renew_block(Allocation *block);

void memory_add_access(Allocation *allocation, const Touch *touch, Moment moment);

static inline bool memory_is_live(const Allocation *allocation) {
    return allocation && !allocation->resource.releaser;
}

static inline uintptr_t memory_start(const Allocation *allocation) {
    return allocation->resource.range.start;
}

static inline size_t memory_size(const Allocation *allocation) {
    return allocation->resource.range.size;
}

static inline size_t memory_used(const Allocation *allocation) {
    return memory_size(allocation) - allocation->slack;
}

static inline bool memory_is_frameworks(const Allocation *allocation) {
    return allocation && allocation->pool != POOL_PROGRAM;
}

#endif
