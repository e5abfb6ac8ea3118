/* Which bytes have been written. An object that is written from its start on, as most are, costs one comparison. */
#ifndef INTERPOSER_PTX_MACHINE_WRITTEN_H
#define INTERPOSER_PTX_MACHINE_WRITTEN_H

#include "interposer/ptx/machine/span.h"

Mask written_search(const Span *span);

/* The lanes of a span that have unwritten bytes. */
INLINE Mask written_lacks(const Span *span) {
    const PtxWritten *written = span->view->written;
    return written && written->prefix < written->size ? written_search(span) : 0;
}

/* A bit for each of a lane's bytes that is unwritten. */
uint32_t written_missing(const Span *span, unsigned lane);
void written_add(const Span *span, Mask lanes);
/* These two move the prefix, so for global memory the caller holds the launch's lock. */
void written_remove(PtxWritten *written, uint64_t offset, uint64_t bytes);
void written_advance(PtxWritten *written);
void written_forget(PtxWritten *written);

#endif
