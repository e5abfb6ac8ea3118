#include "analyzer/frontend/lower/cleanups.h"

#include "analyzer/frontend/lower/lower.h"

#define CLEANUP_AT(l, index) (&g_array_index((l)->cleanups, Cleanup, index))

static IrOperand flag_as_built(Lowering *l) {
    const IrType *flag_type = builtin(l, "bool");
    IrOperand flag = add_local(l, NULL, flag_type, l->location);
    int32_t here = l->current;
    l->current = l->fork;
    emit_store(l, flag, integer_operand(0), flag_type);
    l->current = here;
    emit_store(l, flag, integer_operand(1), flag_type);
    return flag;
}

void cleanup_push(Lowering *l, Cleanup cleanup) {
    if (cleanup.type && !needs_destruction(l, cleanup.type))
        return;
    if (cleanup.kind == CLEANUP_OBJECT && l->fork != IR_NO_BLOCK)
        cleanup.is_built = flag_as_built(l);
    cleanup.scope = l->scope;
    g_array_append_val(l->cleanups, cleanup);
}

static void destroy(Lowering *l, const Cleanup *cleanup) {
    IrOperand address = cleanup->address;
    if (cleanup->kind == CLEANUP_MEMBER)
        address = emit_offset(l, this_pointer(l).operand, cleanup->offset);
    apply_special(l, SPECIAL_DESTROY, address, NO_OPERAND, cleanup->type);
}

static void run(Lowering *l, Cleanup cleanup) {
    unsigned flags = l->flags;
    l->flags |= IR_IMPLICIT;
    if (cleanup.kind == CLEANUP_PARALLEL) {
        emit(l, (IrInstruction){.opcode = IR_PARALLEL_END});
    } else if (cleanup.is_built.kind != IR_NONE) {
        int32_t built = new_block(l), after = new_block(l);
        emit_branch(l, emit_load(l, cleanup.is_built, builtin(l, "bool")), built, after);
        l->current = built;
        destroy(l, &cleanup);
        continue_in(l, after);
    } else if (cleanup.kind != CLEANUP_HANDLER) {
        destroy(l, &cleanup);
    }
    l->flags = flags;
}

void cleanups_run(Lowering *l, guint count) {
    for (guint i = l->cleanups->len; i > count; i--)
        if (!CLEANUP_AT(l, i - 1)->is_for_exceptions_only)
            run(l, *CLEANUP_AT(l, i - 1));
}

void cleanups_pop(Lowering *l, guint count) {
    cleanups_run(l, count);
    g_array_set_size(l->cleanups, count);
}

static bool is_inside(const Node *node, const Node *scope) {
    while (node && node != scope)
        node = node->parent;
    return node == scope;
}

guint cleanups_kept_at(const Lowering *l, const Node *label) {
    guint count = l->cleanups->len;
    while (count && !is_inside(label, CLEANUP_AT(l, count - 1)->scope))
        count--;
    return count;
}

static int32_t build_unwind_block(Lowering *l, Cleanup cleanup, int32_t next, unsigned flags) {
    int32_t here = l->current, block = new_block(l);
    l->current = block;
    run(l, cleanup);
    end_block(l, IR_THROW, NO_OPERAND, next)->flags = flags | IR_IMPLICIT;
    l->current = here;
    return block;
}

int32_t cleanups_unwind(Lowering *l, unsigned *flags) {
    int32_t block = IR_NO_BLOCK;
    unsigned in_try = 0;
    for (guint i = 0; i < l->cleanups->len; i++) {
        Cleanup *cleanup = CLEANUP_AT(l, i);
        in_try |= cleanup->kind == CLEANUP_HANDLER ? IR_IN_TRY : 0;
        if (!cleanup->unwind)
            cleanup->unwind = build_unwind_block(l, *cleanup, block, in_try);
        block = cleanup->unwind;
    }
    *flags |= in_try;
    return block;
}
