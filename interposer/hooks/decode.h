/* What a call's parameters say, before the state is consulted: its stream, its launch and the memory that it names. */
#ifndef INTERPOSER_HOOKS_DECODE_H
#define INTERPOSER_HOOKS_DECODE_H

#include "interposer/state/call.h"

void decode_call(Call *call);
/* The kernel that a call launches or puts in a graph, or 0. */
uintptr_t decode_kernel_handle(const Entry *entry, const void *record);
/* The same for a launch on the legacy stream that records no event, and otherwise 0. */
uintptr_t decode_default_stream_kernel(const Entry *entry, const void *record);
/* For a launch, once its kernel is known. */
void decode_kernel_arguments(Call *call);

/* A part of decode_call. Each copy gives its destination and then its source, unless they are symbols or arrays. */
void decode_transfer(Call *call);
/* Moves on to a batch's next part (+1) or back to its previous one (-1), if there is one. */
bool decode_batch_part(Call *call, int step);

#endif
