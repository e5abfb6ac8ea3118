/* Finds the stream that a function works in, and passes it to a call that left it out. */
#ifndef ANALYZER_CHECKS_FIXES_STREAMS_H
#define ANALYZER_CHECKS_FIXES_STREAMS_H

#include "analyzer/engine/events/events.h"

/* The position of a call's cudaStream_t, or -1. */
int stream_position(const Call *call);
/* The parameter or local that holds a stream, if there is just one. */
const IrLocal *only_stream_variable(const Engine *engine, const IrFunction *function);
/* NULL for the default stream. */
Region *stream_in_variable(State *state, const Context *context, const IrLocal *variable);
/* `meant` is the stream that the work belongs in, or NULL for the framework's current one. */
void fix_pass_stream(Finding *finding, const Call *call, const Region *meant);

#endif
