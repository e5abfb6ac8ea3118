/* The built-in operators. */
#include "analyzer/frontend/lower/lower.h"

static IrOperator operator_of(enum CXBinaryOperatorKind kind) {
    static const IrOperator operators[] = {
        [CXBinaryOperator_Mul] = IR_MULTIPLY,    [CXBinaryOperator_MulAssign] = IR_MULTIPLY,
        [CXBinaryOperator_Div] = IR_DIVIDE,      [CXBinaryOperator_DivAssign] = IR_DIVIDE,
        [CXBinaryOperator_Rem] = IR_REMAINDER,   [CXBinaryOperator_RemAssign] = IR_REMAINDER,
        [CXBinaryOperator_Add] = IR_ADD,         [CXBinaryOperator_AddAssign] = IR_ADD,
        [CXBinaryOperator_Sub] = IR_SUBTRACT,    [CXBinaryOperator_SubAssign] = IR_SUBTRACT,
        [CXBinaryOperator_Shl] = IR_SHIFT_LEFT,  [CXBinaryOperator_ShlAssign] = IR_SHIFT_LEFT,
        [CXBinaryOperator_Shr] = IR_SHIFT_RIGHT, [CXBinaryOperator_ShrAssign] = IR_SHIFT_RIGHT,
        [CXBinaryOperator_And] = IR_AND,         [CXBinaryOperator_AndAssign] = IR_AND,
        [CXBinaryOperator_Xor] = IR_XOR,         [CXBinaryOperator_XorAssign] = IR_XOR,
        [CXBinaryOperator_Or] = IR_OR,           [CXBinaryOperator_OrAssign] = IR_OR,
        [CXBinaryOperator_LT] = IR_LESS,         [CXBinaryOperator_GT] = IR_GREATER,
        [CXBinaryOperator_LE] = IR_LESS_EQUAL,   [CXBinaryOperator_GE] = IR_GREATER_EQUAL,
        [CXBinaryOperator_EQ] = IR_EQUAL,        [CXBinaryOperator_NE] = IR_NOT_EQUAL,
        [CXBinaryOperator_Comma] = IR_ADD,
    };
    return operators[kind];
}

bool is_operator(const Node *node, enum CXBinaryOperatorKind kind) {
    return node->kind == CXCursor_BinaryOperator && clang_getCursorBinaryOperatorKind(node->cursor) == kind;
}

static const IrType *scalar_type(Lowering *l, Node *node) {
    return type_decayed(l->t, type_at(l, node));
}

/* A row of variable length has no scale, so an index into it is unknown. */
static IrOperand step_pointer(Lowering *l, IrOperand pointer, IrOperand index, const IrType *element, int direction) {
    bool is_measured = element->size || element->kind == IR_TYPE_VOID;
    return emit_element(l, pointer, is_measured ? index : UNKNOWN_OPERAND, direction * MAX(element->size, 1));
}

static IrOperand combine(Lowering *l, IrOperator operation, Result left, Result right, const IrType *type) {
    bool left_points = left.type->kind == IR_TYPE_POINTER, right_points = right.type->kind == IR_TYPE_POINTER;
    if (operation == IR_SUBTRACT && left_points && right_points) {
        IrOperand bytes = emit_binary(l, IR_SUBTRACT, left.operand, right.operand, type);
        int64_t size = left.type->element->size;
        return size > 1 ? emit_binary(l, IR_DIVIDE, bytes, integer_operand(size), type) : bytes;
    }
    if ((operation == IR_ADD || operation == IR_SUBTRACT) && left_points)
        return step_pointer(l, left.operand, right.operand, left.type->element, operation == IR_ADD ? 1 : -1);
    if (operation == IR_ADD && right_points)
        return step_pointer(l, right.operand, left.operand, right.type->element, 1);
    left.operand.type = left.type;
    right.operand.type = right.type;
    return emit_binary(l, operation, left.operand, right.operand, type);
}

static Result lower_step(Lowering *l, Node *node, IrOperator operation, bool gives_old_value) {
    Result target = evaluate(l, node->children[0]);
    Result old = scalar_result(value_of(l, target), target.type);
    Result one = scalar_result(integer_operand(1), builtin(l, "int"));
    locate(l, node);
    emit_store(l, address_of(l, target), combine(l, operation, old, one, target.type), target.type);
    return gives_old_value ? old : target;
}

static IrOperand lower_negation(Lowering *l, Node *node) {
    IrOperand value = lower_value(l, node->children[0]);
    if (value.kind == IR_INTEGER && value.integer != INT64_MIN && type_at(l, node)->is_signed)
        return integer_operand(-value.integer);
    if (value.kind == IR_FLOAT)
        return (IrOperand){.kind = IR_FLOAT, .real = -value.real};
    return emit_binary(l, IR_SUBTRACT, integer_operand(0), value, type_at(l, node));
}

Result lower_unary(Lowering *l, Node *node) {
    Node *operand = node->children[0];
    const IrType *type = type_at(l, node);
    switch (clang_getCursorUnaryOperatorKind(node->cursor)) {
    case CXUnaryOperator_PostInc: return lower_step(l, node, IR_ADD, true);
    case CXUnaryOperator_PostDec: return lower_step(l, node, IR_SUBTRACT, true);
    case CXUnaryOperator_PreInc: return lower_step(l, node, IR_ADD, false);
    case CXUnaryOperator_PreDec: return lower_step(l, node, IR_SUBTRACT, false);
    case CXUnaryOperator_AddrOf: return scalar_result(lower_address(l, operand), type);
    case CXUnaryOperator_Deref: return object_result(with_words(l, lower_value(l, operand), operand), type);
    case CXUnaryOperator_Minus: return scalar_result(lower_negation(l, node), type);
    case CXUnaryOperator_Not:
        return scalar_result(emit_binary(l, IR_XOR, lower_value(l, operand), integer_operand(-1), type), type);
    case CXUnaryOperator_LNot:
        return scalar_result(emit_binary(l, IR_EQUAL, lower_value(l, operand), integer_operand(0), type), type);
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension: return evaluate(l, operand);
    default: lower_discarded(l, operand); return scalar_result(UNKNOWN_OPERAND, type);
    }
}

static Result lower_assignment(Lowering *l, Node *node) {
    Node *left = node->children[0];
    const IrType *type = type_at(l, left);
    bool is_record = type->kind == IR_TYPE_RECORD;
    IrOperand value = is_record ? lower_address(l, node->children[1]) : lower_value(l, node->children[1]);
    Result target = skip_transparent(l, left)->kind == CXCursor_ConditionalOperator
                        ? object_result(lower_address(l, left), type)
                        : evaluate(l, left);
    locate(l, node);
    IrOpcode opcode = is_record ? IR_COPY : IR_STORE;
    emit(l, (IrInstruction){.opcode = opcode, .a = address_of(l, target), .b = value, .type = target.type});
    return target;
}

Result lower_binary(Lowering *l, Node *node) {
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(node->cursor);
    if (node->count != 2)
        return lower_opaque(l, node);
    switch (kind) {
    case CXBinaryOperator_Assign: return lower_assignment(l, node);
    case CXBinaryOperator_LAnd:
    case CXBinaryOperator_LOr: return lower_logical(l, node);
    case CXBinaryOperator_Comma: lower_discarded(l, node->children[0]); return evaluate(l, node->children[1]);
    case CXBinaryOperator_PtrMemD:
    case CXBinaryOperator_PtrMemI:
    case CXBinaryOperator_Cmp:
    case CXBinaryOperator_Invalid: return lower_opaque(l, node);
    default: break;
    }
    Result left = scalar_result(lower_value(l, node->children[0]), scalar_type(l, node->children[0]));
    Result right = scalar_result(lower_value(l, node->children[1]), scalar_type(l, node->children[1]));
    locate(l, node);
    return scalar_result(combine(l, operator_of(kind), left, right, scalar_type(l, node)), scalar_type(l, node));
}

Result lower_compound_assignment(Lowering *l, Node *node) {
    IrOperator operation = operator_of(clang_getCursorBinaryOperatorKind(node->cursor));
    Result right = scalar_result(lower_value(l, node->children[1]), scalar_type(l, node->children[1]));
    Result target = evaluate(l, node->children[0]);
    bool keeps_type = !type_is_arithmetic(target.type) || operation == IR_SHIFT_LEFT || operation == IR_SHIFT_RIGHT;
    const IrType *type = keeps_type ? target.type : right.type;
    Result left = scalar_result(convert(l, value_of(l, target), target.type, type), type);
    locate(l, node);
    IrOperand value = convert(l, combine(l, operation, left, right, type), type, target.type);
    emit_store(l, address_of(l, target), value, target.type);
    return target;
}

Result lower_subscript(Lowering *l, Node *node) {
    bool is_reversed = type_is_arithmetic(type_at(l, node->children[0]));
    Node *base = node->children[is_reversed];
    IrOperand pointer = type_at(l, base)->element ? lower_value(l, base) : lower_address(l, base);
    IrOperand index = lower_value(l, node->children[!is_reversed]);
    locate(l, node);
    const IrType *element = type_at(l, node);
    return object_result(step_pointer(l, with_words(l, pointer, base), index, element, 1), element);
}
