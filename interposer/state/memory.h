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
    SOURCE_BLOCK,      /* a part of another allocation, declared through cudaguard.h */
} MemorySource;

typedef enum { TOUCH_READS, TOUCH_MAY_WRITE, TOUCH_WRITES, TOUCH_ALLOCATES } TouchMode;

typedef enum {
    EXTENT_EXACT,     /* every byte of the range */
    EXTENT_SOMEWHERE, /* calls do not show which bytes */
    EXTENT_LIKELY,    /* the range that a kernel's size and arguments suggest */
} TouchExtent;

typedef struct {
    uintptr_t address;
    size_t bytes; /* from the first byte to the last; 0 if it is not known */
    bool kernel;  /* and not a copy or memset */
    uint8_t mode; /* a TouchMode */
    uint8_t extent;
    bool in_field; /* found inside a struct, where it may be a leftover in padding */
    StackId stack;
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
    uint8_t space;  /* a MemorySpace */
    uint8_t source; /* a MemorySource */
    bool aliased;   /* pinned memory that the program also treats as the device's */
    bool divided;   /* has blocks */
} Allocation;

enum { GRANULE_BITS = 21, GRANULE_WORDS = (1 << (ADDRESS_BITS - GRANULE_BITS)) / 64 };

/* A bit for every 2 MiB that ever held an allocation. Only the pages that are written take memory. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t memory_granules[GRANULE_WORDS];

/* False for nearly all that CUDA never handed out. It needs no lock and costs one load. */
static inline bool memory_may_be_tracked(uintptr_t address) {
    uintptr_t granule = address >> GRANULE_BITS;
    return !(address >> ADDRESS_BITS) &&
           atomic_load_explicit(&memory_granules[granule / 64], memory_order_relaxed) >> granule % 64 & 1;
}

/* The allocation, live or released, that holds the address. CUDA arrays are found by their handle. */
Allocation *memory_at(uintptr_t address);
/* The same, but a declared block in place of the allocation that it is cut from. */
Allocation *memory_block_at(uintptr_t address);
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

#endif
