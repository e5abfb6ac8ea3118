/* How an instruction reaches memory. Its lanes' addresses are cut into spans, each inside one object, and whatever
 * watches memory sees a span at a time. Nearly every access is a single span. */
#ifndef INTERPOSER_PTX_MACHINE_SPAN_H
#define INTERPOSER_PTX_MACHINE_SPAN_H

#include "interposer/ptx/machine/machine.h"

enum { WIDEST_ACCESS = 16, GROUP = 8, GROUPS = LANES / GROUP };

/* Where an unwritten value was read. */
typedef struct {
    uint64_t address;
    uint32_t site; /* plus one */
    uint16_t thread;
    uint8_t bytes;
    bool is_computed; /* what has this origin is no longer a mere copy */
} Origin;

/* An object, as a launch or a block sees it. */
struct View {
    uint64_t start, size; /* a generic address */
    char *bytes;
    PtxWritten *written;              /* NULL if it is not watched */
    const PtxWritten *object_written; /* as the host gave it */
    bool is_shared, may_adjoin;
    bool is_watched; /* for races */
    bool leaves_footprint;
    Area area;
    const char *symbol;
    struct Page *_Atomic *_Atomic pages;            /* of stamps */
    uint8_t *touched[DEED_COUNT], *touched_regions; /* bitmaps */
    atomic_uint flag_deeds;                         /* a bit each for DEED_POLLS and DEED_SIGNALS */
    uint32_t epoch, use;                            /* how a shared one has been used since the last barrier */
    Origin *origins;                                /* for each word of a shared one */
    uint32_t *copiers;                              /* the same: who is copying to it, if anybody ever has */
};

typedef struct {
    ROW(uint32_t, offsets); /* from `origin`; valid for every lane, whether it takes part or not */
    View *view;
    uint64_t origin; /* 0 in all but a vast object */
    Mask lanes;
    unsigned bytes; /* for each lane */
    unsigned runs;  /* a bit for each group of lanes that all take part, at one address after another */
    bool is_solid;  /* the whole warp is one such run */
    int owner;      /* the lane that makes all these accesses, or -1 */
    const Instruction *instruction;
} Span;

enum { ALL_RUNS = (1 << GROUPS) - 1 };

static inline Mask group_lanes(unsigned group) {
    return (Mask)0xff << GROUP * group;
}

/* A bit for each group whose lanes are all in the mask. */
INLINE unsigned whole_groups(Mask lanes) {
#ifdef __x86_64__
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_cvtsi32_si128((int)lanes), _mm_set1_epi8(-1)));
#else
    unsigned groups = 0;
    for (unsigned group = 0; group < 4; group++)
        groups |= (unsigned)((uint8_t)(lanes >> 8 * group) == UINT8_MAX) << group;
    return groups;
#endif
}

static inline char *span_bytes(const Span *span, unsigned lane) {
    return span->view->bytes + span->origin + span->offsets[lane];
}

static inline unsigned span_lane(const Span *span, unsigned lane) {
    return span->owner < 0 ? lane : (unsigned)span->owner;
}

/* Any access, the slow way. */
typedef struct {
    ROW(uint64_t, addresses);                      /* generic */
    _Alignas(32) char data[LANES * WIDEST_ACCESS]; /* `bytes` for each lane */
    const Instruction *instruction;
    Mask lanes;
    unsigned bytes;
    int owner;
    bool is_coherent, is_asynchronous;
    Mask tainted; /* the lanes for which the next two hold */
    uint16_t unwritten[LANES];
    Origin origins[LANES];
} Access;

static inline void access_begin(Access *access, const Instruction *instruction, Mask lanes, unsigned bytes) {
    access->instruction = instruction;
    access->lanes = lanes;
    access->bytes = bytes;
    access->owner = -1;
    access->is_coherent = access->is_asynchronous = false;
    access->tainted = 0;
}

/* The object that holds the address or is next to it, or NULL. */
View *view_find(Warp *warp, uint64_t address);
/* The object that the instruction's pointer is known to have come from, or NULL. */
View *view_of_roots(Warp *warp, const Instruction *instruction, bool *is_start);
void memory_forget_views(Worker *worker);

/* Completes a span whose offsets are set for its lanes. */
INLINE void span_settle(Span *span) {
    uint32_t *offsets = span->offsets, bytes = span->bytes;
    Mask lanes = span->lanes, fits = 0;
    if (lanes != ALL_LANES) {
        uint32_t first = offsets[first_lane(lanes)];
        UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) WORDS_AT(offsets + lane) =
            first ^ ((first ^ WORDS_AT(offsets + lane)) & (Words)((WORDS_AT(lane_bits_32 + lane) & lanes) != 0));
    }
    UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) {
        Words expected = offsets[lane - lane % GROUP] + WORDS_AT(lane_numbers_32 + lane % GROUP) * bytes;
        fits |= signs_of((Words)(WORDS_AT(offsets + lane) == expected)) << lane;
    }
    span->runs = whole_groups(fits & lanes);
    span->is_solid = false;
}

/* The same for a whole warp at one address after another. */
INLINE void span_make_solid(Span *span, uint32_t first) {
    UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) WORDS_AT(span->offsets + lane) =
        first + WORDS_AT(lane_numbers_32 + lane) * span->bytes;
    span->runs = ALL_RUNS;
    span->is_solid = true;
}

typedef char Widest __attribute__((vector_size(WIDEST_ACCESS), aligned(1)));

INLINE void copy_element(void *to, const void *from, unsigned bytes) {
    if (bytes == WIDEST_ACCESS)
        *(Widest *)to = *(const Widest *)from;
    else
        copy_number(to, from, bytes);
}

#endif
