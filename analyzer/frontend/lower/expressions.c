/* Chooses how each kind of expression is lowered, and turns the outcome into the value or address that is wanted. */
#include "analyzer/frontend/lower/lower.h"

#include <string.h>

enum { MAX_STRING = 200 };

static bool is_cast(const Node *node) {
    return node_is_explicit_cast(node) || node_is_wrapper(node);
}

Node *skip_transparent(Lowering *l, Node *node) {
    while (node != l->range_element && is_cast(node) && !is_unparsed(node) &&
           (node->kind == CXCursor_ParenExpr || type_at(l, node) == type_at(l, node_last(node))))
        node = node_last(node);
    return node;
}

static Result lower_literal(Lowering *l, Node *node) {
    CXEvalResult value = clang_Cursor_Evaluate(node->cursor);
    IrOperand operand = UNKNOWN_OPERAND;
    if (value && clang_EvalResult_getKind(value) == CXEval_Int)
        operand = integer_operand(clang_EvalResult_getAsLongLong(value));
    else if (value && clang_EvalResult_getKind(value) == CXEval_Float)
        operand = (IrOperand){.kind = IR_FLOAT, .real = clang_EvalResult_getAsDouble(value)};
    if (value)
        clang_EvalResult_dispose(value);
    return scalar_result(operand, type_at(l, node));
}

/* libclang spells a literal as C source, with its prefix, quotes and escapes. */
static Result lower_string(Lowering *l, Node *node) {
    CXString spelling = clang_getCursorSpelling(node->cursor);
    const char *quote = strchr(clang_getCString(spelling), '"');
    g_autofree char *escaped = g_strndup(quote ? quote + 1 : "\"", MAX_STRING);
    clang_disposeString(spelling);
    size_t length = strlen(escaped);
    length -= length > 0;
    if (length == MAX_STRING - 1)
        while (length > 0 && escaped[length - 1] == '\\')
            length--;
    escaped[length] = '\0';
    g_autofree char *text = g_strcompress(escaped);
    return object_result((IrOperand){.kind = IR_STRING, .string = g_intern_string(text)}, type_at(l, node));
}

/* The kind that libclang gives to all that it has no name for. */
static Result lower_unexposed(Lowering *l, Node *node) {
    enum { SHORT_CHOICE_PARTS = 4 };
    if (node_is_wrapper(node))
        return lower_conversion(l, node);
    if (has_parse_error(l, node))
        return lower_unparsed(l, node);
    if (node->count == SHORT_CHOICE_PARTS &&
        node_is(node_unwrap(node->children[0]), node_unwrap(node->children[2])->cursor))
        return lower_short_choice(l, node);
    Result constant = lower_literal(l, node);
    if (constant.operand.kind != IR_UNKNOWN)
        return constant;
    if (node->count == 0) /* T(), for a pointer T */
        return scalar_result(constant.type->kind == IR_TYPE_POINTER ? integer_operand(0) : UNKNOWN_OPERAND,
                             constant.type);
    if (node->count == 1 && clang_isExpression(node->children[0]->kind) &&
        type_at(l, node->children[0]) == constant.type)
        return evaluate(l, node->children[0]);
    return lower_opaque(l, node);
}

static Result lower_choice_result(Lowering *l, Node *node) {
    const IrType *type = type_at(l, node);
    if (type->kind == IR_TYPE_RECORD)
        return object_result(lower_choice(l, node, WANT_ADDRESS, NO_OPERAND), type);
    Want want = type->kind == IR_TYPE_VOID ? WANT_NOTHING : WANT_VALUE;
    return scalar_result(lower_choice(l, node, want, NO_OPERAND), type_decayed(l->t, type));
}

static Result lower_by_kind(Lowering *l, Node *node) {
    switch (node->kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_SizeOfPackExpr:
    case CXCursor_ConceptSpecializationExpr:
    case CXCursor_RequiresExpr:
    case CXCursor_ImaginaryLiteral: return lower_literal(l, node);
    case CXCursor_GNUNullExpr:
    case CXCursor_CXXNullPtrLiteralExpr: return scalar_result(integer_operand(0), type_at(l, node));
    case CXCursor_StringLiteral: return lower_string(l, node);
    case CXCursor_DeclRefExpr: return lower_name(l, node);
    case CXCursor_MemberRefExpr: return lower_member(l, node);
    case CXCursor_CXXThisExpr: return this_pointer(l);
    case CXCursor_UnaryOperator: return lower_unary(l, node);
    case CXCursor_BinaryOperator: return lower_binary(l, node);
    case CXCursor_CompoundAssignOperator: return lower_compound_assignment(l, node);
    case CXCursor_ArraySubscriptExpr: return lower_subscript(l, node);
    case CXCursor_ConditionalOperator: return lower_choice_result(l, node);
    case CXCursor_UnaryExpr: return lower_sizeof(l, node);
    case CXCursor_CallExpr: return lower_call(l, node, NO_OPERAND);
    case CXCursor_CXXNewExpr: return lower_new(l, node);
    case CXCursor_StmtExpr: return lower_statement_expression(l, node);
    case CXCursor_UnexposedExpr: return lower_unexposed(l, node);
    case CXCursor_CXXTypeidExpr: return lower_typeid(l, node);
    case CXCursor_CompoundLiteralExpr: return lower_temporary(l, node);
    case CXCursor_InitListExpr:
        return node->count ? evaluate(l, node->children[0]) : scalar_result(integer_operand(0), type_at(l, node));
    case CXCursor_CXXDeleteExpr: lower_delete(l, node); return scalar_result(NO_OPERAND, type_at(l, node));
    case CXCursor_CXXThrowExpr: lower_throw(l, node); return scalar_result(UNKNOWN_OPERAND, type_at(l, node));
    default: return node_is_explicit_cast(node) ? lower_conversion(l, node) : lower_opaque(l, node);
    }
}

Result evaluate(Lowering *l, Node *node) {
    node = skip_transparent(l, node);
    if (node == l->range_element)
        return l->element;
    Result result = is_unparsed(node)        ? lower_unparsed(l, node)
                    : builds_object(l, node) ? lower_temporary(l, node)
                                             : lower_by_kind(l, node);
    locate(l, node);
    return result;
}

IrOperand value_of(Lowering *l, Result result) {
    if (result.operand.kind == IR_NONE)
        return UNKNOWN_OPERAND;
    if (result.is_object && !type_is_aggregate(result.type) && result.type->kind != IR_TYPE_FUNCTION)
        return emit_load(l, result.operand, result.type);
    result.operand.text = NULL;
    return result.operand;
}

IrOperand address_of(Lowering *l, Result result) {
    if (result.is_object)
        return result.operand;
    IrOperand address = add_temporary(l, result.type);
    emit_store(l, address, value_of(l, result), result.type);
    return address;
}

static Result evaluate_for_value(Lowering *l, Node *node) {
    node = skip_transparent(l, node);
    Result constant;
    if (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_MemberRefExpr)
        return evaluate(l, node);
    locate(l, node);
    return lower_constant(l, node_target(node), &constant) ? constant : evaluate(l, node);
}

IrOperand lower_value(Lowering *l, Node *node) {
    return value_of(l, evaluate_for_value(l, node));
}

IrOperand lower_value_as(Lowering *l, Node *node, const IrType *type) {
    Result result = evaluate_for_value(l, node);
    return convert(l, value_of(l, result), type_decayed(l->t, result.type), type);
}

static bool chooses_between_objects(Lowering *l, Node *node) {
    return node->kind == CXCursor_ConditionalOperator && !is_unparsed(node) && !builds_object(l, node);
}

IrOperand lower_address(Lowering *l, Node *node) {
    node = skip_transparent(l, node);
    return chooses_between_objects(l, node) ? lower_choice(l, node, WANT_ADDRESS, NO_OPERAND)
                                            : address_of(l, evaluate(l, node));
}

void lower_discarded(Lowering *l, Node *node) {
    node = skip_transparent(l, node);
    if (node->kind == CXCursor_ConditionalOperator && !is_unparsed(node))
        lower_choice(l, node, WANT_NOTHING, NO_OPERAND);
    else
        evaluate(l, node);
}

IrOperand with_words(Lowering *l, IrOperand operand, Node *node) {
    operand.text = l->borrowing ? NULL : node_words(l->t, node);
    operand.type = type_decayed(l->t, type_at(l, node));
    operand.written_type = type_at(l, node_uncast(node));
    return operand;
}
