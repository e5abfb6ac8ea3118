/* What must run on the way out of a scope or a full expression, however it is left. */
#ifndef ANALYZER_FRONTEND_LOWER_CLEANUPS_H
#define ANALYZER_FRONTEND_LOWER_CLEANUPS_H

#include "analyzer/frontend/lower/builder.h"

typedef struct {
    enum { CLEANUP_OBJECT, CLEANUP_MEMBER, CLEANUP_HANDLER, CLEANUP_PARALLEL } kind;
    const IrType *type;
    IrOperand address;  /* of an object; never a temporary */
    int64_t offset;     /* of a member, from `this` */
    IrOperand is_built; /* the address of a flag, for an object that only some paths build */
    bool is_for_exceptions_only;
    Node *scope;
    int32_t unwind; /* the block that an exception goes to, or 0 until one is needed */
} Cleanup;

/* Does nothing for a type without a destructor. */
void cleanup_push(Lowering *l, Cleanup cleanup);
/* Runs all but the outermost `count`; the second also removes them. */
void cleanups_run(Lowering *l, guint count);
void cleanups_pop(Lowering *l, guint count);
/* How many stay in force after a jump to the label. */
guint cleanups_kept_at(const Lowering *l, const Node *label);
/* Where an exception thrown here goes, or IR_NO_BLOCK. Adds IR_IN_TRY to `flags` if a handler waits. */
int32_t cleanups_unwind(Lowering *l, unsigned *flags);

#endif
