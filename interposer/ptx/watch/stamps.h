/* The shadow of memory in which races are found. Each word has a stamp that says who accessed it last, when, where and
 * how, and may have a second for an earlier access that still matters. From its top bit down a stamp is:
 *
 *     block | time | site | thread (10) | bytes (4) | has a second (1) | kind (3)
 *
 * The first three are as wide as the launch needs. Stamps come in pages, which exist only for what a launch has
 * accessed and may write, and are used again by the next launch. */
#ifndef INTERPOSER_PTX_WATCH_STAMPS_H
#define INTERPOSER_PTX_WATCH_STAMPS_H

#include "interposer/ptx/machine/span.h"

typedef uint64_t Stamp;

typedef enum {
    KIND_READ = 1,
    KIND_PEEK,       /* a read before an atomic operation on the same place */
    KIND_WRITE = 4,  /* this bit is set in all that follow */
    KIND_SILENT,     /* a write that changed nothing */
    KIND_ACCUMULATE, /* an atomic operation whose outcome a plain read must wait for */
    KIND_SWAP,       /* any other */
} Kind;

enum {
    KIND_MASK = 7,
    HAS_SECOND = 8,
    BYTES_SHIFT = 4,
    WHOLE_WORD = 15 << BYTES_SHIFT,
    THREAD_SHIFT = 8,
    SITE_SHIFT = 18
};
enum { THREAD_MASK = (1 << SITE_SHIFT) - (1 << THREAD_SHIFT), PAGE_BYTES = 4096 };

typedef struct Page {
    atomic_flag lock;
    uint32_t words;
    Stamp *_Atomic seconds;
    _Alignas(32) Stamp stamps[];
} Page;

Page *page_make(Worker *worker, View *view, uint64_t index);
/* NULL once the launch has had its share of them. */
Stamp *page_seconds(Worker *worker, Page *page, bool is_shared);

INLINE Page *page_at(Worker *worker, View *view, uint64_t offset) {
    Page *_Atomic *pages = atomic_load_explicit(&view->pages, memory_order_acquire);
    Page *page = pages ? atomic_load_explicit(&pages[offset / PAGE_BYTES], memory_order_acquire) : NULL;
    return page ? page : page_make(worker, view, offset / PAGE_BYTES);
}

#endif
