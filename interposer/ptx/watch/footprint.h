/* The bytes of global memory that a whole launch reads and writes, for comparing it with work in other streams. */
#ifndef INTERPOSER_PTX_WATCH_FOOTPRINT_H
#define INTERPOSER_PTX_WATCH_FOOTPRINT_H

#include "interposer/ptx/machine/span.h"

void footprint_add(const Span *span, Deed deed);
void footprint_flag(const Span *span, Deed deed);
void footprint_clear_view(View *view);

#endif
