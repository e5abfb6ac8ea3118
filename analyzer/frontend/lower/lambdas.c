/* Closures. libclang does not say what a field captures, but the field stands where the variable is first named. */
#include "analyzer/frontend/lower/lower.h"

typedef struct {
    CXSourceLocation place;
    /* The elements of a pack are all named in one place. */
    const GArray *taken;
    CXType type; /* the variable's, or invalid for any */
} CaptureSearch;

static CXType plain_type(CXCursor declaration) {
    CXType type = clang_getCursorType(declaration);
    return type.kind == CXType_Invalid
               ? type
               : clang_getUnqualifiedType(clang_getCanonicalType(clang_getNonReferenceType(type)));
}

static bool is_captured_here(Node *node, const void *context) {
    const CaptureSearch *search = context;
    if ((node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_VariableRef) ||
        !clang_equalLocations(clang_getCursorLocation(node->cursor), search->place))
        return false;
    CXCursor variable = node_target(node);
    for (guint i = 0; i < search->taken->len; i++)
        if (clang_equalCursors(CURSOR_AT(search->taken, i), variable))
            return false;
    if (search->type.kind != CXType_Invalid && !clang_equalTypes(search->type, plain_type(variable)))
        return false;
    return variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl ||
           variable.kind == CXCursor_UnexposedDecl;
}

static void find_captures(Lowering *l, Node *lambda, Record *record) {
    record->captures = g_array_new(false, false, sizeof(CXCursor));

    for (uint32_t i = 0; i < record->type->field_count; i++) {
        CXCursor declaration = CURSOR_AT(record->field_declarations, i);
        CaptureSearch search = {clang_getCursorLocation(declaration), record->captures, plain_type(declaration)};
        Node *use = node_find(lambda, is_captured_here, &search, true);
        search.type.kind = CXType_Invalid;
        use = use ? use : node_find(lambda, is_captured_here, &search, true);
        CXCursor variable = use ? node_target(use) : clang_getNullCursor();
        g_array_append_val(record->captures, variable);
        IrField *field = &record->type->fields[i];
        field->name = use ? cursor_name(variable) : g_intern_static_string("this");
        if (variable.kind == CXCursor_ParmDecl)
            field->type = type_decayed(l->t, field->type);
    }
}

static void capture_this(Lowering *l, IrOperand address, const IrType *type) {
    IrOperand self = this_pointer(l).operand;
    if (type->kind == IR_TYPE_RECORD)
        apply_special(l, SPECIAL_COPY, address, self, type);
    else
        emit_store(l, address, self, type);
}

static void capture_variable(Lowering *l, CXCursor variable, IrOperand address, const IrType *type) {
    Result source = variable_object(l, variable);
    Node *initializer = NULL;
    if (source.operand.kind == IR_NONE) /* [name = value] */
        initializer = node_build(l->nodes, clang_Cursor_getVarDeclInitializer(variable));
    if (initializer)
        lower_into(l, initializer, address, type);
    else if (source.operand.kind == IR_NONE)
        emit_store(l, address, UNKNOWN_OPERAND, type);
    else if (type->kind == IR_TYPE_REFERENCE)
        emit_store(l, address, source.operand, type);
    else
        apply_special(l, SPECIAL_COPY, address, source.operand, type);
}

void lower_lambda(Lowering *l, Node *lambda, IrOperand address) {
    Record *record = record_of(l->t, type_at(l, lambda));
    disregard_errors(l, node_last(lambda));
    if (!record->captures)
        find_captures(l, lambda, record);
    for (uint32_t i = 0; i < record->type->field_count; i++) {
        const IrField *field = &record->type->fields[i];
        CXCursor variable = CURSOR_AT(record->captures, i);
        locate(l, lambda);
        IrOperand slot = emit_field(l, address, 0, record->type, field);
        if (clang_Cursor_isNull(variable))
            capture_this(l, slot, field->type);
        else
            capture_variable(l, variable, slot, field->type);
    }
}

bool captured_slot(Lowering *l, CXCursor variable, Result *slot) {
    const GArray *captures = l->closure && l->function->has_this ? l->closure->captures : NULL;
    for (guint i = 0; captures && i < captures->len; i++) {
        const IrField *field = &l->closure->type->fields[i];
        bool may_be_this = field->type->kind == IR_TYPE_POINTER || field->type->kind == IR_TYPE_RECORD;
        if (!clang_equalCursors(CURSOR_AT(captures, i), variable) || (clang_Cursor_isNull(variable) && !may_be_this))
            continue;
        IrOperand closure = emit_load(l, local_operand(0), l->function->ir->locals[0].type);
        *slot = object_result(emit_field(l, closure, 0, l->closure->type, field), field->type);
        return true;
    }
    return false;
}

IrOperand closure_as_function(Lowering *l, CXCursor conversion) {
    CXType signature = clang_getPointeeType(clang_getCanonicalType(clang_getCursorResultType(conversion)));
    CXCursor call_operator =
        record_find_method(l->t, record_owning(l->t, conversion), "operator()", clang_getNumArgTypes(signature));
    return clang_Cursor_isNull(call_operator)
               ? UNKNOWN_OPERAND
               : function_operand(function_as_plain(l->t, function_of(l->t, call_operator)));
}
