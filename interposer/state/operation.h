/* A framework's operator, which says what it reads and writes where the arguments of its kernels would not. Its results
 * are known only when it returns, so it is checked then, as if all of it had happened at its first launch. */
#ifndef INTERPOSER_STATE_OPERATION_H
#define INTERPOSER_STATE_OPERATION_H

#include "interposer/state/memory.h"

typedef struct Operation {
    const char *name;
    Touch *touches;
    int count;
    bool explains_kernels; /* all that its kernels touch is among its operands */

    /* From its first launch; all zero if it has made none. */
    Moment moment;
    uint64_t earlier_work;
    StackId stack;
    bool is_spread; /* over several streams, so that which of them touches what is not known */
} Operation;

#endif
