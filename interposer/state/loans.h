/* Pageable memory that CUDA goes on using after the call that named it: a side of a graph's copy, or the source of a
 * batch that is read in its stream's order. Only the newest loans are kept. */
#ifndef INTERPOSER_STATE_LOANS_H
#define INTERPOSER_STATE_LOANS_H

#include "interposer/state/memory.h"

typedef struct {
    _Atomic uintptr_t address; /* 0 once it has ended */
    Touch touch;
    Moment moment;   /* of the last work that uses it; without a timeline if there has been none */
    StackId release; /* where it was freed */
    /* For a local variable: where its function's return address lies, and what that is. */
    uintptr_t return_place, return_address;
} Loan;

extern __attribute__((visibility("hidden"))) atomic_uint loan_count;

/* `touch` has its stack. */
void loan_begin(const Touch *touch, Moment moment);
Loan *loan_of(const Touch *touch);
/* The first after `previous`, which may be NULL, that lies in a block. It needs no lock. */
Loan *loan_within(uintptr_t block, size_t bytes, const Loan *previous);
void loan_end(Loan *loan, StackId release);
bool loan_has_lost_its_frame(const Loan *loan);

#endif
