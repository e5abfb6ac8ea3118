/* Races between the threads of one launch. */
#ifndef INTERPOSER_PTX_WATCH_RACES_H
#define INTERPOSER_PTX_WATCH_RACES_H

#include "interposer/ptx/machine/span.h"

void races_prepare(PtxLaunch *launch);
void races_finish(PtxLaunch *launch);
void races_clear_view(View *view);

void races_read(Warp *warp, const Span *span);
void races_update(Warp *warp, const Span *span);
/* Also stores the data, since whether that changes anything matters. `fresh` are the lanes that find unwritten bytes.
 */
void races_write(Warp *warp, const Span *span, const char *data, Mask fresh);

#endif
