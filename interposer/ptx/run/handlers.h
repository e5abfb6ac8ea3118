/* What the decoder asks of the code that carries instructions out. */
#ifndef INTERPOSER_PTX_RUN_HANDLERS_H
#define INTERPOSER_PTX_RUN_HANDLERS_H

#include "interposer/ptx/program/lanes.h"

/* Each ends in a zeroed row. */
extern const Form control_forms[], barrier_forms[], meeting_forms[], transfer_forms[], atomic_forms[],
    asynchronous_forms[], matrix_forms[], texture_forms[];

/* A faster handler for a load or a store, or NULL. */
Handler *transfer_choose(const Instruction *instruction);
/* The handler for a call of a function that the driver provides, such as malloc. NULL for any other. */
Handler *library_function(const Instruction *call);
Handler run_clock, run_unsupported;

#endif
