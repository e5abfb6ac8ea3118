/* Casts, written or not. libclang does not tell a cast's kind, so it is inferred from the types. */
#include "analyzer/frontend/lower/lower.h"

enum { BITS = 8 };

static bool fits(int64_t value, const IrType *type) {
    if (type->size >= (int64_t)sizeof value)
        return value >= 0 || type->is_signed;
    int64_t limit = type->size ? INT64_C(1) << (type->size * BITS - type->is_signed) : 0;
    return value < limit && value >= (type->is_signed ? -limit : 0);
}

/* How far a base class lies from the start of a derived one, in either direction. */
static int64_t class_distance(const IrType *from, const IrType *to) {
    int64_t offset;
    if (type_find_part(from, to, &offset))
        return offset;
    return type_find_part(to, from, &offset) ? -offset : 0;
}

IrOperand convert(Lowering *l, IrOperand value, const IrType *from, const IrType *to) {
    if (from == to || value.kind == IR_UNKNOWN || to->kind == IR_TYPE_VOID)
        return value;
    if (value.kind == IR_INTEGER && to->kind == IR_TYPE_BOOL)
        return integer_operand(value.integer != 0);
    if (value.kind == IR_INTEGER && to->kind == IR_TYPE_FLOAT)
        return (IrOperand){.kind = IR_FLOAT, .real = (double)value.integer};
    if (value.kind == IR_INTEGER && (to->kind == IR_TYPE_POINTER || fits(value.integer, to)))
        return value;
    if (value.kind == IR_FLOAT && to->kind == IR_TYPE_FLOAT)
        return value;
    if (from->kind == IR_TYPE_POINTER && to->kind == IR_TYPE_POINTER)
        return emit_offset(l, value, class_distance(from->element, to->element));
    return emit_value(l, (IrInstruction){.opcode = IR_CAST, .a = value, .type = to});
}

/* In a cast to a reference the operand is an object that nothing has loaded. */
static bool casts_object(Lowering *l, Node *cast) {
    Node *operand = node_last(cast);
    while (operand->kind == CXCursor_ParenExpr)
        operand = node_last(operand);
    const IrType *type = type_at(l, operand);
    if (!node_is_explicit_cast(cast) || type->kind == IR_TYPE_FUNCTION)
        return false;
    if (operand->kind == CXCursor_DeclRefExpr || operand->kind == CXCursor_MemberRefExpr) {
        enum CXCursorKind target = node_target(operand).kind;
        return target == CXCursor_VarDecl || target == CXCursor_ParmDecl ||
               (target == CXCursor_FieldDecl &&
                !node_find(operand, node_has_kind, &(enum CXCursorKind){CXCursor_CallExpr}, false));
    }
    return operand->kind == CXCursor_ArraySubscriptExpr ||
           (operand->kind == CXCursor_UnaryOperator &&
            clang_getCursorUnaryOperatorKind(operand->cursor) == CXUnaryOperator_Deref);
}

static Result wrap_in_initializer_list(Lowering *l, Node *array, const IrType *type) {
    const IrType *array_type = type_at(l, array);
    IrOperand elements = lower_address(l, array), list = add_temporary(l, type);
    IrOperand parts[] = {elements, integer_operand(array_type->size / MAX(array_type->element->size, 1))};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        emit_store(l, emit_offset(l, list, type->fields[i].offset), parts[i], type->fields[i].type);
    return object_result(list, type);
}

Result lower_conversion(Lowering *l, Node *node) {
    Node *operand = node_last(node);
    const IrType *from = type_at(l, operand), *to = type_at(l, node);
    if (to->kind == IR_TYPE_VOID) {
        lower_discarded(l, operand);
        return scalar_result(NO_OPERAND, to);
    }
    if (from->kind == IR_TYPE_ARRAY && to->kind == IR_TYPE_ARRAY && !node_is_explicit_cast(node)) /* only adds const */
        return evaluate(l, operand);
    if (from->kind == IR_TYPE_ARRAY && type_is_initializer_list(to))
        return wrap_in_initializer_list(l, operand, to);
    if (to->kind == IR_TYPE_RECORD || from->kind == IR_TYPE_RECORD || casts_object(l, node))
        return object_result(emit_offset(l, lower_address(l, operand), class_distance(from, to)), to);
    to = type_decayed(l->t, to);
    IrOperand value = lower_value(l, operand);
    locate(l, node);
    return scalar_result(convert(l, value, type_decayed(l->t, from), to), to);
}
