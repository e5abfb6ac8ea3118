/* Statements other than loops. Each is a scope for what it declares, and gives back the temporaries that it used. */
#include "analyzer/frontend/lower/lower.h"

static void lower_full_expression(Lowering *l, Node *node, unsigned flags) {
    guint cleanup_count = l->cleanups->len;
    l->statement = node_unwrap(node);
    l->statement_flags = flags;
    lower_discarded(l, node);
    cleanups_pop(l, cleanup_count);
}

static void lower_block_items(Lowering *l, Node *block, uint32_t count) {
    for (uint32_t i = 0; i <= count; i++) {
        Node *next = i < block->count ? block->children[i] : NULL;
        recover_between(l, block, i ? block->children[i - 1] : NULL, next);
        if (i < count)
            lower_statement(l, block->children[i]);
    }
}

Result lower_statement_expression(Lowering *l, Node *node) {
    Node *block = node_last(node), *last = node_last(block);
    const IrType *type = type_decayed(l->t, type_at(l, node));
    bool has_value = last && clang_isExpression(last->kind) && type->kind != IR_TYPE_VOID;
    Result result = scalar_result(NO_OPERAND, type);
    guint cleanup_count = l->cleanups->len;
    lower_block_items(l, block, block->count - has_value);
    if (has_value && type->kind == IR_TYPE_RECORD) {
        result = object_result(add_temporary(l, type), type);
        lower_into(l, last, result.operand, type);
    } else if (has_value) {
        result.operand = lower_value(l, last);
    }
    cleanups_pop(l, cleanup_count);
    return result;
}

/* Lowers the declarations that open an if, a loop or a switch. Returns how many children they were. */
static uint32_t lower_opening(Lowering *l, Node *node) {
    uint32_t count = 0;
    while (count + 2 < node->count && !clang_isExpression(node->children[count]->kind))
        count++;
    /* libclang lists a condition's variable before the statement that precedes it. */
    for (uint32_t i = count; i > 0; i--) {
        Node *child = node->children[i - 1];
        if (clang_isDeclaration(child->kind))
            lower_declaration(l, child);
        else
            lower_statement(l, child);
    }
    return count;
}

/* Tells `if (a; b) c;` from `if (a) b; else c;`. */
static bool opens_with_expression(Lowering *l, Node *node, uint32_t first) {
    const Span *span = node_span(l->t, node->children[first]);
    if (node->count - first != 3 || !span->is_written || !clang_isExpression(node->children[first + 1]->kind))
        return node->count - first > 3;
    Lexer after = lexer_start(span->file->text, span->end, span->file->size);
    return lexer_is(&after, ";");
}

static bool is_if_constexpr(Lowering *l, Node *node) {
    Lexer s = source_spelling(l->t, node->cursor);
    return lexer_accept(&s, "if") && lexer_is(&s, "constexpr");
}

static void lower_if(Lowering *l, Node *node) {
    uint32_t first = lower_opening(l, node);
    if (opens_with_expression(l, node, first))
        lower_full_expression(l, node->children[first++], 0);
    bool has_else = node->count - first > 2;
    int64_t holds;
    if (is_if_constexpr(l, node) && fold_integer(node->children[first], &holds)) {
        if (holds || has_else)
            lower_substatement(l, node->children[first + (holds ? 1 : 2)]);
        return;
    }
    int32_t then = new_block(l), otherwise = new_block(l), after = has_else ? new_block(l) : otherwise;
    unsigned flags = l->flags;
    l->flags |= assert_flag(node);
    lower_full_condition(l, node->children[first], then, otherwise);
    l->current = then;
    lower_substatement(l, node->children[first + 1]);
    if (has_else) {
        emit_jump(l, after);
        l->current = otherwise;
        lower_substatement(l, node_last(node));
    }
    continue_in(l, after);
    l->flags = flags;
}

static int32_t block_of_label(Lowering *l, Node *label) {
    if (!g_hash_table_contains(l->labels, label))
        g_hash_table_insert(l->labels, label, GINT_TO_POINTER(new_block(l)));
    return GPOINTER_TO_INT(g_hash_table_lookup(l->labels, label));
}

static void test_case(Lowering *l, Node *label, IrOperand value, IrOperator comparison, uint32_t bound, int32_t yes,
                      int32_t no) {
    int64_t constant;
    Node *expression = label->children[bound];
    IrOperand holds = UNKNOWN_OPERAND;
    locate(l, expression);
    if (!is_unparsed(expression) && cursor_integer(expression->cursor, &constant))
        holds = emit_binary(l, comparison, value, integer_operand(constant), builtin(l, "bool"));
    holds.text = intern_format("%s %s %s", value.text ? value.text : "it",
                               comparison == IR_EQUAL ? "=="
                               : bound                ? "<="
                                                      : ">=",
                               node_words(l->t, expression));
    emit_branch(l, holds, yes, no);
}

/* Branches to each case below `node`, and finds the default. */
static void dispatch(Lowering *l, Node *node, IrOperand value, int32_t *fallback) {
    if (node->kind == CXCursor_DefaultStmt)
        *fallback = block_of_label(l, node);
    if (node->kind == CXCursor_CaseStmt && node->count > 1) {
        bool is_range = node->count > 2;
        int32_t next = new_block(l), target = block_of_label(l, node), within = is_range ? new_block(l) : target;
        test_case(l, node, value, is_range ? IR_GREATER_EQUAL : IR_EQUAL, 0, within, next);
        l->current = within;
        if (is_range)
            test_case(l, node, value, IR_LESS_EQUAL, 1, target, next);
        l->current = next;
    }
    for (uint32_t i = 0; i < node->count; i++)
        if (clang_isStatement(node->children[i]->kind) && node->children[i]->kind != CXCursor_SwitchStmt)
            dispatch(l, node->children[i], value, fallback);
}

/* libclang hides the declaration in `switch (T x = ...; x)`. */
static bool declare_if_hidden(Node *node, const void *lowering) {
    Lowering *l = (Lowering *)lowering;
    CXCursor variable = node->kind == CXCursor_DeclRefExpr ? node_target(node) : clang_getNullCursor();
    if (variable.kind == CXCursor_VarDecl && !declaration_lookup(l->variables, variable) &&
        !clang_Cursor_hasVarDeclGlobalStorage(variable) && !clang_equalCursors(variable, l->returned) &&
        clang_equalCursors(clang_getCursorSemanticParent(variable), l->function->declaration))
        lower_declaration(l, node_build(l->nodes, variable));
    return false;
}

static void lower_switch(Lowering *l, Node *node) {
    lower_opening(l, node);
    Node *subject = node->children[node->count - 2];
    node_find(subject, declare_if_hidden, l, false);
    guint cleanup_count = l->cleanups->len;
    IrOperand value = with_words(l, lower_value(l, subject), subject);
    cleanups_pop(l, cleanup_count);
    struct Jump outer = l->on_break;
    l->on_break = (struct Jump){new_block(l), cleanup_count};
    int32_t fallback = l->on_break.block;
    dispatch(l, node_last(node), value, &fallback);
    emit_jump(l, fallback);
    lower_statement(l, node_last(node));
    continue_in(l, l->on_break.block);
    l->on_break = outer;
}

static bool is_label_named(Node *node, const void *name) {
    return node->kind == CXCursor_LabelStmt && cursor_name(node->cursor) == name;
}

static void jump_out(Lowering *l, struct Jump jump) {
    cleanups_run(l, jump.cleanup_count);
    end_block(l, jump.block == IR_NO_BLOCK ? IR_UNREACHABLE : IR_JUMP, NO_OPERAND, jump.block);
}

static void lower_goto(Lowering *l, Node *node) {
    Node *label =
        node->count ? node_find(l->body, is_label_named, cursor_name(node->children[0]->cursor), false) : NULL;
    jump_out(l, label ? (struct Jump){block_of_label(l, label), cleanups_kept_at(l, label)}
                      : (struct Jump){IR_NO_BLOCK, l->cleanups->len});
}

void emit_return(Lowering *l, IrOperand value) {
    cleanups_run(l, 0);
    end_block(l, IR_RETURN, value, IR_NO_BLOCK);
}

static void lower_return(Lowering *l, Node *node) {
    const IrType *type = type_decayed(l->t, l->function->ir->result_type);
    Node *expression = node_last(node);
    IrOperand value = type->kind == IR_TYPE_VOID || type->kind == IR_TYPE_RECORD ? NO_OPERAND : UNKNOWN_OPERAND;
    guint cleanup_count = l->cleanups->len;
    if (expression && type->kind == IR_TYPE_VOID)
        lower_discarded(l, expression);
    else if (expression && type->kind == IR_TYPE_RECORD && clang_Cursor_isNull(l->returned))
        lower_into(l, expression, (IrOperand){.kind = IR_RESULT_ADDRESS}, type);
    else if (expression && type->kind != IR_TYPE_RECORD)
        value = type->kind == IR_TYPE_REFERENCE ? lower_address(l, expression) : lower_value_as(l, expression, type);
    recover_within(l, node);
    locate(l, node);
    cleanups_pop(l, cleanup_count);
    emit_return(l, value);
}

void lower_throw(Lowering *l, Node *node) {
    if (node->count)
        lower_discarded(l, node_last(node));
    locate(l, node);
    unsigned flags = l->flags;
    int32_t handler = cleanups_unwind(l, &flags);
    end_block(l, IR_THROW, NO_OPERAND, handler)->flags = flags;
}

/* An exception has no type here: any of the handlers may take it, and one does. */
static void lower_try(Lowering *l, Node *node) {
    int32_t caught = new_block(l), after = new_block(l);
    guint cleanup_count = l->cleanups->len;
    cleanup_push(l, (Cleanup){.kind = CLEANUP_HANDLER, .unwind = caught});
    lower_statement(l, node->children[0]);
    cleanups_pop(l, cleanup_count);
    emit_jump(l, after);
    for (uint32_t i = 1; i < node->count; i++) {
        Node *handler = node->children[i];
        l->current = caught;
        locate(l, handler);
        if (i + 1 < node->count) {
            int32_t taken = new_block(l);
            caught = new_block(l);
            emit_branch(l, UNKNOWN_OPERAND, taken, caught);
            l->current = taken;
        }
        if (handler->children[0]->kind == CXCursor_VarDecl)
            declare_unknown(l, handler->children[0]);
        lower_statement(l, node_last(handler));
        emit_jump(l, after);
    }
    l->current = after;
}

static void lower_by_kind(Lowering *l, Node *node) {
    switch (node->kind) {
    case CXCursor_CompoundStmt: lower_block_items(l, node, node->count); break;
    case CXCursor_IfStmt: lower_if(l, node); break;
    case CXCursor_SwitchStmt: lower_switch(l, node); break;
    case CXCursor_WhileStmt: lower_while(l, node); break;
    case CXCursor_DoStmt: lower_do(l, node); break;
    case CXCursor_ForStmt: lower_for(l, node); break;
    case CXCursor_CXXForRangeStmt: lower_range_for(l, node); break;
    case CXCursor_CXXTryStmt: lower_try(l, node); break;
    case CXCursor_ReturnStmt: lower_return(l, node); break;
    case CXCursor_GotoStmt: lower_goto(l, node); break;
    case CXCursor_BreakStmt: jump_out(l, l->on_break); break;
    case CXCursor_ContinueStmt: jump_out(l, l->on_continue); break;
    case CXCursor_NullStmt: break;
    default: lower_opaque(l, node); break;
    }
}

static void lower_scope(Lowering *l, Node *node) {
    Node *outer = l->scope;
    guint cleanup_count = l->cleanups->len;
    l->scope = node;
    lower_by_kind(l, node);
    if (l->cleanups->len > cleanup_count && !l->borrowing)
        l->location = location_of_end(l->t, node->cursor);
    cleanups_pop(l, cleanup_count);
    l->scope = outer;
}

static void lower_with_flags(Lowering *l, Node *node, unsigned flags) {
    uint32_t next_temp = l->next_temp;
    guint cleanup_count = l->cleanups->len;
    locate(l, node);
    bool is_parallel = lower_pragmas(l, node);
    if (clang_isExpression(node->kind)) {
        lower_full_expression(l, node, flags);
    } else if (node->kind == CXCursor_DeclStmt) {
        for (uint32_t i = 0; i < node->count; i++)
            lower_declaration(l, node->children[i]);
    } else if (node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
               node->kind == CXCursor_DefaultStmt) {
        continue_in(l, block_of_label(l, node));
        if (node->count)
            lower_with_flags(l, node_last(node), flags);
    } else if (node->kind == CXCursor_UnexposedStmt && node->count == 1) { /* with an attribute, or #pragma unroll */
        lower_with_flags(l, node->children[0], flags);
    } else {
        lower_scope(l, node);
    }
    recover_within(l, node);
    if (is_parallel)
        cleanups_pop(l, cleanup_count);
    l->next_temp = next_temp;
}

void lower_statement(Lowering *l, Node *node) {
    bool is_in_braces = node->parent && node->parent->kind == CXCursor_CompoundStmt;
    lower_with_flags(l, node, is_in_braces ? IR_STATEMENT : 0);
}

void lower_substatement(Lowering *l, Node *node) {
    guint cleanup_count = l->cleanups->len;
    lower_with_flags(l, node, IR_SOLE_BODY);
    cleanups_pop(l, cleanup_count);
}
