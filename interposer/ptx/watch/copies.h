/* Reads of shared memory that a cp.async may still be filling. The engine copies at once, so the data would look right.
 *
 * Groups are counted for a warp, not for each lane, which can hide a race but not invent one. */
#ifndef INTERPOSER_PTX_WATCH_COPIES_H
#define INTERPOSER_PTX_WATCH_COPIES_H

#include "interposer/ptx/machine/span.h"

void copies_begin(Warp *warp, const Span *span);
void copies_commit(Warp *warp);
/* Ends those of all but the last `groups`; with a negative number, also those that are in no group yet. */
void copies_wait(Warp *warp, int64_t groups);
/* For a view that has copiers. */
void copies_check_read(Warp *warp, const Span *span);
void copies_clear(Warp *warp);

#endif
