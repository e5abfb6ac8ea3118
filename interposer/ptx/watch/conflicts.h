/* Whether an access races with those that a word remembers, and which of them the word is to keep. */
#ifndef INTERPOSER_PTX_WATCH_CONFLICTS_H
#define INTERPOSER_PTX_WATCH_CONFLICTS_H

#include "interposer/ptx/watch/stamps.h"

/* One span's visit to the shadow. */
typedef struct {
    Warp *warp; /* NULL for a deferred one, which cannot race with what is there */
    Block *block;
    View *view;
    const Instruction *instruction;
    Stamp stamp; /* of lane 0, without bytes */
    Stamp step;  /* from one lane's to the next */
    Stamp floor; /* below which stamps are void */
    Stamp who;   /* the bits that tell threads apart */
} Visit;

static inline Kind kind_of(Stamp stamp) {
    return stamp & KIND_MASK;
}

/* Whatever races with `old` also races with a later `stamp`. */
static inline bool supersedes(Stamp stamp, Stamp old) {
    bool is_plain_write = kind_of(stamp) == KIND_WRITE || kind_of(stamp) == KIND_SILENT;
    return !(old & KIND_WRITE) || is_plain_write || kind_of(old) == kind_of(stamp);
}

static inline uint32_t last_site(const PtxLaunch *launch) {
    return (1U << (launch->time_shift - SITE_SHIFT)) - 1;
}

/* For a word whose `old` stamp is not void. */
void conflicts_weigh(const Visit *visit, Page *page, uint64_t offset, Stamp old, Stamp stamp);

#endif
