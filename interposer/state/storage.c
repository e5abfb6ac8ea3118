/* Objects are cut from mapped regions, each twice as large as the last, and recycled through a list for each size. */
#include "interposer/state/storage.h"

#include "interposer/channel/channel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 16, SMALL_CLASSES = 64, CLASSES = SMALL_CLASSES + 40, FIRST_REGION = 1 << 20, MAX_REGIONS = 32 };

static struct {
    char *start;
    size_t bytes;
} regions[MAX_REGIONS];
static int region_count;
static size_t region_used, bytes_in_use;
static void *recycled[CLASSES];

/* Rounds up to a multiple of the grain or, for a large object, to a power of two. */
static int size_class(size_t *bytes) {
    size_t grains = (*bytes + GRAIN - 1) / GRAIN;
    if (grains < SMALL_CLASSES) {
        *bytes = grains * GRAIN;
        return (int)grains;
    }
    int bits = 64 - __builtin_clzl(*bytes - 1);
    *bytes = (size_t)1 << bits;
    return SMALL_CLASSES + bits;
}

__attribute__((cold, noinline)) static void add_region(size_t at_least) {
    size_t bytes = ((size_t)FIRST_REGION << region_count) + (at_least > FIRST_REGION ? at_least : 0);
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        channel_gap("cudaguard ran out of memory and ended the process");
        abort();
    }
    regions[region_count].start = start;
    regions[region_count++].bytes = bytes;
    region_used = 0;
}

void *storage_take(size_t bytes) {
    void **list = &recycled[size_class(&bytes)];
    bytes_in_use += bytes;
    if (*list) {
        void *object = *list;
        *list = *(void **)object;
        return memset(object, 0, bytes);
    }
    if (region_count == 0 || region_used + bytes > regions[region_count - 1].bytes)
        add_region(bytes);
    region_used += bytes;
    return regions[region_count - 1].start + region_used - bytes;
}

void storage_give(void *object, size_t bytes) {
    if (!object)
        return;
    void **list = &recycled[size_class(&bytes)];
    bytes_in_use -= bytes;
    *(void **)object = *list;
    *list = object;
}

uintptr_t storage_region_end(uintptr_t address) {
    for (int i = 0; i < region_count; i++)
        if (address - (uintptr_t)regions[i].start < regions[i].bytes)
            return (uintptr_t)regions[i].start + regions[i].bytes;
    return 0;
}

uintptr_t storage_region_after(uintptr_t start, uintptr_t end) {
    for (int i = 0; i < region_count; i++)
        if ((uintptr_t)regions[i].start >= start && (uintptr_t)regions[i].start < end)
            end = (uintptr_t)regions[i].start;
    return storage_region_end(start) ? start : end;
}

size_t storage_bytes_in_use(void) {
    return bytes_in_use;
}
