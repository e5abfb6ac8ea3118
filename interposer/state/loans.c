#include "interposer/state/loans.h"

#include "interposer/common/processor.h"
#include "interposer/state/address_space.h"

enum { LOANS_KEPT = 64 };

static Loan loans[LOANS_KEPT];
static unsigned next_place;
atomic_uint loan_count;

Loan *loan_of(const Touch *touch) {
    for (Loan *loan = loans; loan < loans + loan_count; loan++)
        if (loan->touch.address == touch->address && loan->touch.stack == touch->stack)
            return loan;
    return NULL;
}

void loan_begin(const Touch *touch, Moment moment) {
    Loan *loan = loan_of(touch);
    if (!loan) {
        loan = &loans[next_place++ % LOANS_KEPT];
        loan_count += loan_count < LOANS_KEPT;
    }
    size_t room = channel_stack_room(touch->address, DEEPEST_STACK);
    loan->touch = *touch;
    loan->moment = moment;
    loan->release = 0;
    loan->return_place = room ? touch->address + room : 0;
    loan->return_address = room ? *(const uintptr_t *)loan->return_place : 0;
    loan->address = touch->address;
}

Loan *loan_within(uintptr_t block, size_t bytes, const Loan *previous) {
    for (size_t i = previous ? (size_t)(previous - loans) + 1 : 0, count = loan_count; i < count; i++)
        if (atomic_load_explicit(&loans[i].address, memory_order_relaxed) - block < bytes)
            return &loans[i];
    return NULL;
}

void loan_end(Loan *loan, StackId release) {
    loan->address = 0;
    loan->release = release;
}

/* A function's return address stays as it is until the function returns. */
bool loan_has_lost_its_frame(const Loan *loan) {
    uintptr_t now;
    return loan->return_place && address_read(&now, loan->return_place, sizeof now) == sizeof now &&
           now != loan->return_address;
}
