/* Follows unwritten bits from the load that reads them to where they count. A warp pays for this only while one of its
 * registers holds some. Local memory, and so a call that is not inlined, loses track of them. */
#ifndef INTERPOSER_PTX_WATCH_TAINT_H
#define INTERPOSER_PTX_WATCH_TAINT_H

#include "interposer/ptx/machine/span.h"

/* Of one register. */
typedef struct Taint {
    Mask lanes; /* for which the rest holds */
    uint64_t bits[LANES];
    Origin origins[LANES];
} Taint;

/* Carries out one operation in a warp that has tainted registers. */
const Op *taint_step(Warp *warp, const Op *op, Mask lanes);
void taint_drop_frame(Warp *warp, Frame *frame);

/* From memory to an access, and from there to the register whose bytes begin at `offset`; and back. */
void taint_note_read(Warp *warp, const Span *span, Mask unwritten, Access *access);
void taint_load(Warp *warp, const Term *term, const Access *access, unsigned offset);
void taint_store(Warp *warp, const Term *term, Access *access, unsigned offset);
void taint_note_write(Warp *warp, const Span *span, const Access *access);
void taint_note_atomic(Warp *warp, const Span *span, Mask unwritten);

/* Across a meeting: each lane's result gets what the lane in `from` brought, or all its `members`. */
void taint_collect(const Warp *warp, const Term *term, Mask lanes, Taint *carried);
void taint_deliver(Warp *warp, const Instruction *instruction, Mask lanes, const Taint *carried,
                   const uint8_t from[LANES], const uint64_t members[LANES]);

#endif
