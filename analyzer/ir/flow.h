/* The order in which to run a function's blocks, its loops, and where its values die. */
#ifndef ANALYZER_IR_FLOW_H
#define ANALYZER_IR_FLOW_H

#include "analyzer/ir/ir.h"

enum { FLOW_MAX_BLOCKS = 12000 };

/* A variable is a temporary or, numbered after those, a local that is only ever loaded and stored. */
typedef struct {
    uint32_t *order; /* of the reachable blocks; a loop's blocks are adjacent, with its header first */
    uint32_t count;
    uint32_t *position; /* of each block in that order */
    uint32_t *loop_end; /* by position: one past the loop that begins there, or 0 */
    uint32_t words;     /* in one block's set of variables */
    uint64_t *live;     /* on entry to each block */
    uint64_t *held;     /* live on entry, or assigned in the block */

} Flow;

Flow *flow_new(const IrFunction *function);
/* Without `live` and `held`. */
Flow *flow_new_order(const IrFunction *function);
void flow_free(Flow *flow);

#endif
