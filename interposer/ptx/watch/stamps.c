#include "interposer/ptx/watch/stamps.h"

#include "interposer/ptx/watch/order.h"
#include "interposer/ptx/watch/races.h"

#include <sys/mman.h>

/* Second stamps would take as much memory again, so a launch gets this many pages of them for global memory. */
enum { MOST_SECOND_PAGES = 1024 };
enum { SLAB_BYTES = 2 << 20, MOST_SITE_BITS = 14, MOST_TIME_BITS = 31 };

struct Slab {
    struct Slab *next;
};

static struct Slab *spare_slabs;
static pthread_mutex_t slab_lock = PTHREAD_MUTEX_INITIALIZER;

/* Aligned for a huge page, which saves a fault for each page of stamps. */
static struct Slab *map_slab(void) {
    char *mapping = sparse_take(2 * SLAB_BYTES), *start = (char *)align_up((uintptr_t)mapping, SLAB_BYTES);
    munmap(mapping, (size_t)(start - mapping));
    munmap(start + SLAB_BYTES, (size_t)(mapping + SLAB_BYTES - start));
    madvise(start, SLAB_BYTES, MADV_HUGEPAGE);
    return (struct Slab *)start;
}

static void *take_room(Worker *worker, size_t bytes) {
    bytes = align_up(bytes, 32);
    if ((size_t)(worker->shadow_end - worker->shadow) < bytes) {
        pthread_mutex_lock(&slab_lock);
        struct Slab *slab = spare_slabs;
        spare_slabs = slab ? slab->next : NULL;
        pthread_mutex_unlock(&slab_lock);
        slab = slab ? slab : map_slab();
        slab->next = worker->slabs;
        worker->slabs = slab;
        worker->shadow = (char *)slab + 32;
        worker->shadow_end = (char *)slab + SLAB_BYTES;
    }
    worker->shadow += bytes;
    return memset(worker->shadow - bytes, 0, bytes);
}

static size_t table_bytes(const View *view) {
    return (view->size / PAGE_BYTES + 1) * sizeof(Page *);
}

Page *page_make(Worker *worker, View *view, uint64_t index) {
    Page *_Atomic *pages = view->pages;
    if (!pages) {
        Page *_Atomic *made = sparse_take(table_bytes(view));
        if (atomic_compare_exchange_strong(&view->pages, &pages, made))
            pages = made;
        else
            sparse_give((void *)made, table_bytes(view));
    }
    uint32_t words = (uint32_t)(least(view->size - index * PAGE_BYTES, PAGE_BYTES) + 3) / 4;
    Page *known = NULL, *page = take_room(worker, sizeof *page + words * sizeof(Stamp));
    page->words = words;
    return atomic_compare_exchange_strong(&pages[index], &known, page) ? page : known;
}

Stamp *page_seconds(Worker *worker, Page *page, bool is_shared) {
    Stamp *known = page->seconds;
    atomic_int *words = &worker->launch->second_words;
    if (known || (!is_shared && *words >= MOST_SECOND_PAGES * PAGE_BYTES / 4))
        return known;
    *words += is_shared ? 0 : (int)page->words;
    Stamp *made = take_room(worker, page->words * sizeof(Stamp));
    return atomic_compare_exchange_strong(&page->seconds, &known, made) ? made : known;
}

static unsigned bits_for(uint64_t count) {
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

static size_t released_bytes(const PtxLaunch *launch) {
    return least(launch->block_count, 1 << STAMPED_BLOCK_BITS) * sizeof *launch->released;
}

/* One site is for all that do not fit. The top bit stays clear, so stamps compare as signed numbers too. */
void races_prepare(PtxLaunch *launch) {
    launch->time_shift = SITE_SHIFT + (unsigned)least(bits_for(launch->kernel->sites.count + 1), MOST_SITE_BITS);
    unsigned time_bits = 63 - launch->time_shift - (unsigned)least(bits_for(launch->block_count), STAMPED_BLOCK_BITS);
    time_bits = (unsigned)least(time_bits, MOST_TIME_BITS);
    launch->block_shift = launch->time_shift + time_bits;
    launch->last_time = (uint32_t)low_bits(UINT32_MAX, time_bits);
    launch->released = launch->configuration.watches_races ? sparse_take(released_bytes(launch)) : NULL;
}

void races_finish(PtxLaunch *launch) {
    sparse_give((void *)launch->released, released_bytes(launch));
    pthread_mutex_lock(&slab_lock);
    for (Worker *worker = launch->workers; worker < launch->workers + launch->worker_count; worker++) {
        for (struct Slab *slab = worker->slabs, *next; slab; slab = next) {
            next = slab->next;
            slab->next = spare_slabs;
            spare_slabs = slab;
        }
    }
    pthread_mutex_unlock(&slab_lock);
}

void races_clear_view(View *view) {
    sparse_give((void *)view->pages, table_bytes(view));
}
