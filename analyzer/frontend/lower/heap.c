/* new and delete. Only their tokens tell new T[n] from new T(n), and delete from delete[]. */
#include "analyzer/frontend/lower/lower.h"

typedef struct {
    Node *placement;
    Node *count;
    Node *initializer;
} NewParts;

static Lexer after_keyword(Lowering *l, Node *node) {
    Lexer s = source_spelling(l->t, node->cursor);
    while (lexer_accept(&s, ":"))
        continue;
    lexer_advance(&s);
    return s;
}

static bool names_array(Lexer s) {
    if (lexer_is(&s, "("))
        lexer_skip_group(&s);
    for (int depth = 0; s.kind != TOKEN_END && !lexer_is(&s, ";"); lexer_skip_group(&s)) {
        depth += lexer_is(&s, "<") - lexer_is(&s, ">");
        if (depth <= 0 && s.kind != TOKEN_WORD && !lexer_is(&s, ">") && !lexer_is(&s, ":") && !lexer_is(&s, "*"))
            break;
    }
    return lexer_is(&s, "[");
}

/* The children are the placement, any expressions within the type, the count and the initialiser. */
static NewParts new_parts(Lowering *l, Node *node, const IrType *element) {
    Lexer s = after_keyword(l, node);
    NewParts parts = {0};
    uint32_t first = 0, end = node->count;
    if (end && lexer_is(&s, "(") && type_at(l, node->children[0])->kind == IR_TYPE_POINTER)
        parts.placement = node->children[first++];
    const IrType *last = end > first ? type_at(l, node_last(node)) : NULL;
    bool is_array = names_array(s) || (last && last->kind == IR_TYPE_ARRAY);
    if (last && (is_array ? last->kind == IR_TYPE_ARRAY : last == element))
        parts.initializer = node->children[--end];
    if (is_array && end > first)
        parts.count = node->children[end - 1];
    return parts;
}

static const Function *class_operator(Lowering *l, const IrType *type, const char *name) {
    CXCursor method = record_find_method(l->t, type, name, 1);
    return clang_Cursor_isNull(method) ? NULL : function_of(l->t, method);
}

static IrOperand allocate(Lowering *l, const IrType *element, IrOperand count, bool is_array) {
    const Function *own = class_operator(l, element, is_array ? "operator new[]" : "operator new");
    if (!own)
        return emit_value(l, (IrInstruction){.opcode = IR_NEW, .a = count, .type = element});
    IrOperand bytes = emit_value(l, (IrInstruction){.opcode = IR_SIZEOF, .type = element});
    if (is_array)
        bytes = emit_binary(l, IR_MULTIPLY, count, bytes, builtin(l, "unsigned long"));
    return emit_implicit_call(l, own, &bytes, 1, 0);
}

static void initialize_elements(Lowering *l, Node *initializer, IrOperand address, const IrType *element,
                                IrOperand count) {
    if (special_member(l->t, type_innermost_element(element), SPECIAL_DEFAULT) &&
        node_unwrap(initializer)->kind == CXCursor_CallExpr)
        apply_special_to_elements(l, SPECIAL_DEFAULT, address, NO_OPERAND, element, count);
    else if (node_unwrap(initializer)->kind != CXCursor_CallExpr)
        lower_into(l, initializer, address, type_at(l, initializer));
}

Result lower_new(Lowering *l, Node *node) {
    const IrType *type = type_at(l, node);
    if (!type->element)
        return lower_unparsed(l, node);
    NewParts parts = new_parts(l, node, type->element);
    IrOperand address = parts.placement ? lower_value(l, parts.placement) : NO_OPERAND;
    IrOperand count = parts.count ? lower_value(l, parts.count) : integer_operand(1);
    locate(l, node);
    if (!parts.placement)
        address = allocate(l, type->element, count, parts.count != NULL);
    if (parts.initializer && parts.count)
        initialize_elements(l, parts.initializer, address, type->element, count);
    else if (parts.initializer)
        lower_into(l, parts.initializer, address, type->element);
    return scalar_result(address, type);
}

/* The number of elements is not known here, so a library function is said to have destroyed them. */
static void destroy_elements(Lowering *l, IrOperand address, const IrType *pointer) {
    Function *destroy =
        function_made_up(l->t, intern_format("library:destroy#%s", pointer->name),
                         g_intern_static_string("std::destroy"), builtin(l, "void"), (const IrType *[]){pointer, NULL});
    destroy->ir->is_library = true;
    emit_implicit_call(l, destroy, &address, 1, 0);
}

void lower_delete(Lowering *l, Node *node) {
    Node *operand = node_last(node);
    const IrType *pointer = type_decayed(l->t, type_at(l, operand));
    const IrType *element = pointer->element ? pointer->element : pointer;
    Lexer s = after_keyword(l, node);
    bool is_array = lexer_is(&s, "[");
    IrOperand address = describe_argument(l, lower_value(l, operand), operand, pointer);
    const Function *destructor = special_member(l->t, element, SPECIAL_DESTROY);
    const Function *own = class_operator(l, element, is_array ? "operator delete[]" : "operator delete");
    int32_t exists = new_block(l), after = new_block(l);
    locate(l, node);
    emit_branch(l, destructor || own ? address : integer_operand(1), exists, after);
    l->current = exists;
    if (destructor && is_array)
        destroy_elements(l, address, pointer);
    else if (destructor)
        emit_implicit_call(l, destructor, &address, 1, record_of(l->t, element)->is_polymorphic ? IR_VIRTUAL : 0);
    if (own)
        emit_implicit_call(l, own, &address, 1, 0);
    else
        emit(l, (IrInstruction){.opcode = IR_DELETE, .a = address, .type = element});
    continue_in(l, after);
}
