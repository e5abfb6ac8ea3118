/* Expressions that branch: conditions, &&, || and ?:. */
#include "analyzer/frontend/lower/lower.h"

#include <string.h>

/* A branch tests for zero itself, so it needs no conversion to bool. */
static Node *tested_expression(Lowering *l, Node *node) {
    for (node = skip_transparent(l, node); (node_is_wrapper(node) || node_is_explicit_cast(node)) &&
                                           type_at(l, node)->kind == IR_TYPE_BOOL && !is_unparsed(node_last(node)) &&
                                           type_at(l, node_last(node))->kind != IR_TYPE_RECORD;)
        node = skip_transparent(l, node_last(node));
    return node;
}

/* Returns the previous fork, to restore when the paths have met again. */
static int32_t begin_fork(Lowering *l) {
    int32_t outer = l->fork;
    l->fork = outer == IR_NO_BLOCK ? l->current : outer;
    return outer;
}

static bool may_have_effect(Node *node, G_GNUC_UNUSED const void *context) {
    return is_operator(node, CXBinaryOperator_Comma) || is_operator(node, CXBinaryOperator_Assign) ||
           node->kind == CXCursor_CompoundAssignOperator || node->kind == CXCursor_StmtExpr || is_unparsed(node);
}

bool fold_integer(Node *node, int64_t *value) {
    return !node_find(node, may_have_effect, NULL, false) && cursor_integer(node->cursor, value);
}

static void lower_test(Lowering *l, Node *node, int32_t yes, int32_t no) {
    int64_t constant;
    bool is_constant = node->kind == CXCursor_BinaryOperator &&
                       !node_find(node, node_has_kind, &(enum CXCursorKind){CXCursor_CallExpr}, false) &&
                       fold_integer(node, &constant);
    IrOperand value = is_constant ? integer_operand(constant) : lower_value(l, node);
    locate(l, node);
    emit_branch(l, with_words(l, value, node), yes, no);
}

static void lower_condition(Lowering *l, Node *node, int32_t yes, int32_t no) {
    node = tested_expression(l, node);
    bool is_and = is_operator(node, CXBinaryOperator_LAnd);
    if (is_and || is_operator(node, CXBinaryOperator_LOr)) {
        int32_t second = new_block(l), start = l->current;
        lower_condition(l, node->children[0], is_and ? second : yes, is_and ? no : second);
        l->current = start;
        int32_t outer = begin_fork(l);
        l->current = second;
        lower_condition(l, node->children[1], yes, no);
        l->fork = outer;
    } else if (node->kind == CXCursor_UnaryOperator &&
               clang_getCursorUnaryOperatorKind(node->cursor) == CXUnaryOperator_LNot) {
        lower_condition(l, node->children[0], no, yes);
    } else {
        lower_test(l, node, yes, no);
    }
}

static void clean_up_and_jump(Lowering *l, int32_t from, guint cleanup_count, int32_t to) {
    l->current = from;
    cleanups_run(l, cleanup_count);
    emit_jump(l, to);
}

static bool has_destructor(Node *node, const void *lowering) {
    Lowering *l = (Lowering *)lowering;
    return clang_isExpression(node->kind) && needs_destruction(l, type_at(l, node)) && builds_object(l, node);
}

void lower_full_condition(Lowering *l, Node *node, int32_t yes, int32_t no) {
    guint cleanup_count = l->cleanups->len;
    if (!node_find(node, has_destructor, l, false)) {
        lower_condition(l, node, yes, no);
    } else {
        int32_t held = new_block(l), failed = new_block(l);
        lower_condition(l, node, held, failed);
        clean_up_and_jump(l, held, cleanup_count, yes);
        clean_up_and_jump(l, failed, cleanup_count, no);
    }
    g_array_set_size(l->cleanups, cleanup_count);
}

Result lower_logical(Lowering *l, Node *node) {
    IrOperand result = new_temp(l);
    int32_t outcomes[] = {new_block(l), new_block(l)}, after = new_block(l);
    lower_condition(l, node, outcomes[true], outcomes[false]);
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        l->current = outcomes[i];
        emit_move(l, result, integer_operand((int64_t)i));
        continue_in(l, after);
    }
    return scalar_result(result, type_at(l, node));
}

unsigned assert_flag(Node *node) {
    Node *failure = node_unwrap(node_last(node));
    return failure->kind == CXCursor_CallExpr && strcmp(cursor_name(failure->cursor), "__assert_fail") == 0
               ? IR_IN_ASSERT
               : 0;
}

static void lower_arm(Lowering *l, Node *arm, Want want, IrOperand result, const IrType *type) {
    if (want == WANT_NOTHING || type_at(l, arm)->kind == IR_TYPE_VOID)
        lower_discarded(l, arm);
    else if (want == WANT_OBJECT_BUILT)
        lower_into(l, arm, result, type);
    else
        emit_move(l, result, want == WANT_ADDRESS ? lower_address(l, arm) : lower_value(l, arm));
}

IrOperand lower_choice(Lowering *l, Node *node, Want want, IrOperand destination) {
    IrOperand result = want == WANT_VALUE || want == WANT_ADDRESS ? new_temp(l) : destination;
    int32_t arms[] = {new_block(l), new_block(l)}, after = new_block(l), start = l->current;
    unsigned flags = l->flags;
    l->flags |= assert_flag(node);
    lower_condition(l, node->children[0], arms[0], arms[1]);
    l->current = start;
    int32_t outer = begin_fork(l);
    for (size_t i = 0; i < G_N_ELEMENTS(arms); i++) {
        l->current = arms[i];
        lower_arm(l, node->children[i + 1], want, result, type_at(l, node));
        continue_in(l, after);
    }
    l->fork = outer;
    l->flags = flags;
    return result;
}

Result lower_short_choice(Lowering *l, Node *node) {
    const IrType *type = type_decayed(l->t, type_at(l, node));
    IrOperand result = new_temp(l);
    int32_t otherwise = new_block(l), after = new_block(l);
    emit_move(l, result, lower_value_as(l, node->children[0], type));
    int32_t outer = begin_fork(l);
    emit_branch(l, with_words(l, result, node->children[0]), after, otherwise);
    l->current = otherwise;
    emit_move(l, result, lower_value(l, node_last(node)));
    continue_in(l, after);
    l->fork = outer;
    return type->kind == IR_TYPE_RECORD ? object_result(result, type) : scalar_result(result, type);
}
