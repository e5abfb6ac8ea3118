/* sizeof and typeid. libclang does not give the type that they are applied to, so it is read from their tokens. */
#include "analyzer/frontend/lower/lower.h"

#include <string.h>

/* The place of a type parameter among those of the template that `instance` was made from, or -1. */
static int parameter_position(CXCursor instance, const char *name) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(instance);
    if (pattern.kind != CXCursor_FunctionTemplate && pattern.kind != CXCursor_ClassTemplate)
        return -1;
    CXCursor definition = clang_getCursorDefinition(pattern);
    g_autoptr(GArray) children = cursor_children(clang_Cursor_isNull(definition) ? pattern : definition);
    for (int i = 0, position = 0; i < (int)children->len; i++) {
        CXCursor child = CURSOR_AT(children, i);
        if (child.kind == CXCursor_TemplateTypeParameter && cursor_name(child) == name)
            return position;
        position += child.kind >= CXCursor_TemplateTypeParameter && child.kind <= CXCursor_TemplateTemplateParameter;
    }
    return -1;
}

static const IrType *template_argument(Lowering *l, const char *name) {
    for (CXCursor scope = l->function->declaration; clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope)) {
        int position = parameter_position(scope, name);
        if (position < 0)
            continue;
        CXType type = cursor_is_record(scope)
                          ? clang_Type_getTemplateArgumentAsType(clang_getCursorType(scope), position)
                          : clang_Cursor_getTemplateArgumentType(scope, position);
        return type.kind == CXType_Invalid ? NULL : type_of(l->t, type);
    }
    return NULL;
}

/* Joins words such as `const unsigned long int` to a canonical name. */
static const char *scan_name(Lexer *s) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (; s->kind == TOKEN_WORD; lexer_advance(s))
        if (!lexer_is(s, "const") && !(lexer_is(s, "int") && name->len))
            g_string_append_printf(name, "%s%s", name->len ? " " : "", lexer_word(s));
    return g_intern_string(strcmp(name->str, "unsigned") == 0 ? "unsigned int" : name->str);
}

/* With several names, as in Outer::Inner, the last is the type's. */
static const IrType *referenced_type(Lowering *l, Node *node) {
    g_autoptr(GArray) children = cursor_children(node->cursor);
    const IrType *type = NULL;
    for (guint i = 0; i < children->len; i++) {
        if (CURSOR_AT(children, i).kind == CXCursor_TemplateRef)
            return NULL;
        if (CURSOR_AT(children, i).kind == CXCursor_TypeRef)
            type = type_of(l->t, clang_getCursorType(CURSOR_AT(children, i)));
    }
    return type && type->kind != IR_TYPE_UNKNOWN ? type : NULL;
}

/* `s` stands after the keyword. Returns NULL if the type cannot be told. */
static const IrType *written_type(Lowering *l, Node *node, Lexer s) {
    lexer_accept(&s, "(");
    const char *name = scan_name(&s);
    const IrType *type = builtin(l, name);
    type = type ? type : template_argument(l, name);
    type = type ? type : referenced_type(l, node);
    while (type && lexer_accept(&s, "*"))
        type = type_pointer_to(l->t, type);
    return lexer_is(&s, ")") || lexer_is(&s, ":") ? type : NULL;
}

static const IrType *measured_type(Lowering *l, Node *node, Lexer s, int64_t size) {
    const IrType *type = node->count ? type_at(l, node_last(node)) : written_type(l, node, s);
    if (type && type->size != size)
        type = type_decayed(l->t, type);
    return type && type->size == size ? type
                                      : type_unknown(l->t, intern_format("%" G_GINT64_FORMAT " bytes", size), size);
}

Result lower_sizeof(Lowering *l, Node *node) {
    const IrType *type = type_at(l, node);
    int64_t size;
    if (!cursor_integer(node->cursor, &size))
        return scalar_result(UNKNOWN_OPERAND, type);
    Lexer s = source_spelling(l->t, node->cursor);
    if (!lexer_accept(&s, "sizeof"))
        return scalar_result(integer_operand(size), type);
    locate(l, node);
    IrInstruction measure = {.opcode = IR_SIZEOF, .type = measured_type(l, node, s, size)};
    return scalar_result(emit_value(l, measure), type);
}

Result lower_typeid(Lowering *l, Node *node) {
    Lexer s = source_spelling(l->t, node->cursor);
    lexer_advance(&s);
    const IrType *type = node->count ? type_at(l, node_last(node)) : written_type(l, node, s);
    const Record *record = type && node->count ? record_of(l->t, type) : NULL;
    bool is_known = type && !(record && (record->is_polymorphic || record->is_sealed));
    return object_result(is_known ? (IrOperand){.kind = IR_STRING, .string = type->name} : UNKNOWN_OPERAND,
                         type_at(l, node));
}
