/* The arguments of calls and of kernel launches. */
#include "analyzer/frontend/lower/lower.h"

IrOperand describe_argument(Lowering *l, IrOperand operand, Node *node, const IrType *type) {
    operand = with_words(l, operand, node);
    operand.type = type_as_passed(l->t, type ? type : operand.type);
    operand.is_rvalue = type_is_rvalue_reference(operand.type);
    if (!l->borrowing) {
        operand.begin = node_span(l->t, node)->location.begin;
        operand.end = node->span.location.end;
    }
    return operand;
}

/* The words for a copy are those for its source. */
static Node *copied_expression(Node *node) {
    Node *call = node_unwrap(node);
    if (call->kind != CXCursor_CallExpr)
        return node;
    CallParts parts = call_parts(call);
    bool is_implicit =
        !parts.callee && parts.count &&
        clang_equalRanges(clang_getCursorExtent(call->cursor), clang_getCursorExtent(parts.arguments[0]->cursor));
    return is_implicit ? copied_expression(parts.arguments[0]) : node;
}

/* `type` is the parameter's, or NULL to pass the argument as it is. */
static IrOperand lower_argument(Lowering *l, Node *node, const IrType *type) {
    type = type_decayed(l->t, type ? type : type_at(l, node));
    IrOperand operand;
    if (type->kind == IR_TYPE_RECORD) {
        locate(l, node);
        operand = add_temporary(l, type);
        lower_into(l, node, operand, type);
        cleanup_push(l, (Cleanup){.kind = CLEANUP_OBJECT, .address = operand, .type = type});
    } else if (type->kind == IR_TYPE_REFERENCE) {
        operand = lower_address(l, node);
    } else {
        operand = lower_value_as(l, node, type);
    }
    return describe_argument(l, operand, copied_expression(node), type);
}

bool is_default_argument(const Node *node) {
    return node->kind == CXCursor_UnexposedExpr && node->count == 0 &&
           clang_Range_isNull(clang_getCursorExtent(node->cursor));
}

IrOperand lower_default_argument(Lowering *l, CXCursor function, uint32_t position, const IrType *type) {
    CXCursor parameter = clang_Cursor_getArgument(function, position);
    Node *fallback = node_build(l->nodes, clang_Cursor_getVarDeclInitializer(parameter));
    /* An allocator holds nothing, and comes with every container. */
    if (!fallback || g_strcmp0(type->template_name, "std::allocator") == 0)
        return (IrOperand){.kind = IR_UNKNOWN, .type = type_as_passed(l->t, type)};
    l->borrowing++;
    IrOperand operand = lower_argument(l, fallback, variable_type(l->t, parameter));
    l->borrowing--;
    operand.is_default = true;
    return operand;
}

CXType callee_type(Node *callee) {
    Node *selection = node_unwrap(callee);
    if (is_operator(selection, CXBinaryOperator_PtrMemD) || is_operator(selection, CXBinaryOperator_PtrMemI))
        callee = selection->children[1];
    CXType type = clang_getCanonicalType(clang_getCursorType(callee->cursor));
    return type.kind == CXType_Pointer || type.kind == CXType_MemberPointer ? clang_getPointeeType(type) : type;
}

static IrOperand lower_argument_at(Lowering *l, const CallParts *parts, Node *node, uint32_t position) {
    bool is_direct = !clang_Cursor_isNull(parts->target);
    CXType signature = is_direct || !parts->callee ? clang_getCursorType(parts->target) : callee_type(parts->callee);
    const IrType *type = (int)position < clang_getNumArgTypes(signature) && !clang_isInvalidDeclaration(parts->target)
                             ? type_of(l->t, clang_getArgType(signature, position))
                             : NULL;
    if (is_default_argument(node))
        return lower_default_argument(l, parts->target, position, type_at(l, node));
    return lower_argument(l, node, type);
}

void lower_arguments(Lowering *l, const CallParts *parts, GArray *operands) {
    bool object_is_argument = parts->object && parts->target.kind == CXCursor_FunctionDecl;
    for (uint32_t i = 0; i < parts->count + object_is_argument; i++) {
        Node *node = object_is_argument && i == 0 ? parts->object : parts->arguments[i - object_is_argument];
        IrOperand operand = lower_argument_at(l, parts, node, i);
        g_array_append_val(operands, operand);
    }
}

/* An integer that becomes a dim3 is evaluated once, and passed both as it is and converted. */
static void lower_dimensions(Lowering *l, Node *node, IrOperand *dimensions, IrOperand *as_written) {
    Node *source = copied_expression(node);
    const IrType *type = type_at(l, node);
    if (!type_is_dim3(type) || !type_is_arithmetic(type_at(l, source))) {
        *dimensions = type_at(l, source) == type ? describe_argument(l, lower_address(l, source), source, type)
                                                 : lower_argument(l, node, type);
        return;
    }
    Node *written = node_unwrap(source);
    written = type_is_arithmetic(type_at(l, written)) ? written : source;
    *as_written = lower_argument(l, written, NULL);
    IrOperand address = add_temporary(l, type), x = *as_written;
    x.text = NULL;
    store_dim3(
        l, address, type,
        (IrOperand[]){convert(l, x, as_written->type, type->fields[0].type), integer_operand(1), integer_operand(1)});
    *dimensions = describe_argument(l, address, written, type);
}

void lower_launch(Lowering *l, Node *call, const CallParts *parts) {
    CallParts configuration = call_parts(node_unwrap(parts->configuration));
    if (configuration.count != IR_LAUNCH_WRITTEN_GRID || is_unparsed(parts->configuration)) {
        lower_unparsed(l, call);
        return;
    }
    IrOperand kernel = with_words(l, lower_value(l, parts->callee), parts->callee);
    IrOperand settings[IR_LAUNCH_CONFIG_ARGUMENTS] = {0};
    for (int i = IR_LAUNCH_GRID; i <= IR_LAUNCH_BLOCK; i++)
        lower_dimensions(l, configuration.arguments[i], &settings[i], &settings[IR_LAUNCH_WRITTEN_GRID + i]);
    for (int i = IR_LAUNCH_SHARED_BYTES; i <= IR_LAUNCH_STREAM; i++)
        settings[i] = lower_argument_at(l, &configuration, configuration.arguments[i], i);
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(IrOperand));
    g_array_append_vals(arguments, settings, IR_LAUNCH_CONFIG_ARGUMENTS);
    lower_arguments(l, parts, arguments);
    emit_call(l,
              (IrInstruction){.opcode = IR_LAUNCH,
                              .a = kernel,
                              .type = builtin(l, "void"),
                              .arguments = (IrOperand *)arguments->data,
                              .argument_count = arguments->len},
              call);
}
