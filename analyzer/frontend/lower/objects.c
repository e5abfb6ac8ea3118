/* The life of objects: building one in its place, copying it and destroying it. */
#include "analyzer/frontend/lower/lower.h"

enum { MAX_UNROLLED = 8 };

bool needs_destruction(Lowering *l, const IrType *type) {
    return special_member(l->t, type_innermost_element(type), SPECIAL_DESTROY) != NULL;
}

static void apply_at(Lowering *l, Special special, IrOperand address, IrOperand source, const IrType *element,
                     IrOperand index) {
    if (source.kind != IR_NONE)
        source = emit_element(l, source, index, element->size);
    apply_special(l, special, emit_element(l, address, index, element->size), source, element);
}

void apply_special_to_elements(Lowering *l, Special special, IrOperand address, IrOperand source, const IrType *element,
                               IrOperand count) {
    if (count.kind == IR_INTEGER && count.integer <= MAX_UNROLLED) {
        for (int64_t i = 0; i < count.integer; i++)
            apply_at(l, special, address, source, element, integer_operand(i));
        return;
    }
    CountedLoop loop = loop_begin(l, count);
    apply_at(l, special, address, source, element, loop.index);
    loop_end(l, &loop);
}

void apply_special(Lowering *l, Special special, IrOperand address, IrOperand source, const IrType *type) {
    const Function *function = special_member(l->t, type_innermost_element(type), special);
    if (special == SPECIAL_DEFAULT && type_is_dim3(type))
        store_dim3(l, address, type, (IrOperand[]){integer_operand(1), integer_operand(1), integer_operand(1)});
    else if (function && type->kind == IR_TYPE_ARRAY)
        apply_special_to_elements(l, special, address, source, type->element,
                                  integer_operand(type->size / MAX(type->element->size, 1)));
    else if (function)
        emit_implicit_call(l, function, (IrOperand[]){address, source}, source.kind == IR_NONE ? 1 : 2, 0);
    else if (source.kind != IR_NONE && type_is_aggregate(type))
        emit(l, (IrInstruction){.opcode = IR_COPY, .a = address, .b = source, .type = type});
    else if (source.kind != IR_NONE)
        emit_store(l, address, emit_load(l, source, type), type);
}

bool builds_object(Lowering *l, Node *node) {
    if (!type_is_aggregate(type_at(l, node)))
        return false;
    node = skip_transparent(l, node);
    if (node == l->range_element || is_unparsed(node))
        return false;
    switch (node->kind) {
    case CXCursor_CallExpr: return call_builds_object(l, node);
    case CXCursor_ConditionalOperator:
        return builds_object(l, node->children[1]) || builds_object(l, node->children[2]);
    case CXCursor_BinaryOperator: return is_operator(node, CXBinaryOperator_Comma) && builds_object(l, node_last(node));
    case CXCursor_InitListExpr:
    case CXCursor_CXXParenListInitExpr:
    case CXCursor_LambdaExpr:
    case CXCursor_CompoundLiteralExpr: return true;
    default: return false;
    }
}

Result lower_temporary(Lowering *l, Node *node) {
    const IrType *type = type_at(l, node);
    locate(l, node);
    Result result = object_result(add_temporary(l, type), type);
    lower_into(l, node->kind == CXCursor_CompoundLiteralExpr ? node_last(node) : node, result.operand, type);
    cleanup_push(l, (Cleanup){.kind = CLEANUP_OBJECT, .address = result.operand, .type = type});
    result.is_expiring = true;
    return result;
}

static void build_in_place(Lowering *l, Node *node, IrOperand address, const IrType *type) {
    switch (node->kind) {
    case CXCursor_CallExpr: lower_call(l, node, address); break;
    case CXCursor_ConditionalOperator: lower_choice(l, node, WANT_OBJECT_BUILT, address); break;
    case CXCursor_LambdaExpr: lower_lambda(l, node, address); break;
    case CXCursor_CompoundLiteralExpr: lower_into(l, node_last(node), address, type); break;
    case CXCursor_BinaryOperator:
        lower_discarded(l, node->children[0]);
        lower_into(l, node->children[1], address, type);
        break;
    default: lower_list(l, node, address, type); break;
    }
}

/* An element in braces comes without the copy or conversion that makes it. */
static void copy_into(Lowering *l, Node *node, IrOperand address, const IrType *type) {
    const IrType *source_type = type_at(l, node);
    int64_t offset = 0;
    bool is_copy = is_unparsed(node) || source_type->kind == IR_TYPE_ARRAY ? type->kind == IR_TYPE_ARRAY
                                                                           : type_find_part(source_type, type, &offset);
    if (!is_copy && !is_unparsed(node) && construct_from(l, &node, 1, address, type))
        return;
    if (node->kind == CXCursor_UnexposedExpr && node->count == 0 && !has_parse_error(l, node)) {
        emit(l, (IrInstruction){.opcode = IR_ZERO, .a = address, .type = type});
        return;
    }
    Result source = evaluate(l, node);
    if (!is_copy || !source.is_object || source.operand.kind == IR_UNKNOWN || source.operand.kind == IR_STRING)
        emit_store(l, address, UNKNOWN_OPERAND, type);
    else
        apply_special(l, source.is_expiring ? SPECIAL_MOVE : SPECIAL_COPY, address,
                      emit_offset(l, source.operand, offset), type);
}

void lower_into(Lowering *l, Node *node, IrOperand address, const IrType *type) {
    if (!type_is_aggregate(type)) {
        IrLocation location = l->location;
        IrOperand value = type->kind == IR_TYPE_REFERENCE ? lower_address(l, node) : lower_value_as(l, node, type);
        l->location = location;
        emit_store(l, address, value, type);
        return;
    }
    node = skip_transparent(l, node);
    bool is_same = type_at(l, node) == type || (type->kind == IR_TYPE_ARRAY && type_at(l, node)->kind == IR_TYPE_ARRAY);
    if (node->kind == CXCursor_InitListExpr || (is_same && builds_object(l, node)))
        build_in_place(l, node, address, type);
    else
        copy_into(l, node, address, type);
}
