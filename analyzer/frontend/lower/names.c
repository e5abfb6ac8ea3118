/* Names and members: where a variable, a field or `this` is found. */
#include "analyzer/frontend/lower/lower.h"

enum { BITS = 8, MAX_BORROWING = 4 };

Result follow_reference(Lowering *l, Result slot) {
    if (slot.type->kind != IR_TYPE_REFERENCE)
        return slot;
    IrOperand address = emit_load(l, slot.operand, slot.type);
    address.text = slot.operand.text;
    return object_result(address, slot.type->element);
}

static Result variable_slot(Lowering *l, CXCursor declaration) {
    guint local = GPOINTER_TO_UINT(declaration_lookup(l->variables, declaration));
    Result slot;
    if (local)
        return object_result(local_operand(local - 1), g_array_index(l->locals, IrLocal, local - 1).type);
    if (clang_equalCursors(declaration, l->returned))
        return object_result((IrOperand){.kind = IR_RESULT_ADDRESS}, l->function->ir->result_type);
    if (captured_slot(l, declaration, &slot))
        return slot;
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1) {
        const IrGlobal *global = global_of(l->t, declaration);
        return object_result(global_operand(global), global->type);
    }
    return object_result(NO_OPERAND, type_unknown(l->t, "?", 0));
}

Result variable_object(Lowering *l, CXCursor declaration) {
    Result slot = variable_slot(l, declaration);
    slot.operand.text = cursor_name(declaration);
    return follow_reference(l, slot);
}

bool lower_constant(Lowering *l, CXCursor declaration, Result *result) {
    if (!cursor_is_variable(declaration) || declaration_lookup(l->variables, declaration) ||
        !variable_is_constant(l->t, declaration))
        return false;
    const IrType *type = variable_type(l->t, declaration);
    int64_t value;
    if ((l->borrowing >= MAX_BORROWING || cursor_is_library(declaration)) && cursor_integer(declaration, &value)) {
        *result = scalar_result(integer_operand(value), type);
        return true;
    }
    Node *initializer = node_build(l->nodes, clang_Cursor_getVarDeclInitializer(declaration));
    if (!initializer || l->borrowing >= MAX_BORROWING)
        return false;
    l->borrowing++;
    *result = scalar_result(lower_value_as(l, initializer, type), type);
    l->borrowing--;
    return true;
}

static Result lower_variable(Lowering *l, Node *node, CXCursor declaration) {
    locate(l, node);
    Result result = variable_object(l, declaration);
    if (result.operand.kind != IR_NONE || lower_constant(l, declaration, &result))
        return result;
    return object_result(UNKNOWN_OPERAND, type_at(l, node));
}

Result lower_name(Lowering *l, Node *node) {
    CXCursor target = node_target(node);
    const IrType *type = type_at(l, node);
    if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl || target.kind == CXCursor_UnexposedDecl)
        return lower_variable(l, node, target);
    if (target.kind == CXCursor_EnumConstantDecl)
        return scalar_result(integer_operand(clang_getEnumConstantDeclValue(target)), type);
    if (cursor_is_function(target))
        return object_result(function_operand(function_of(l->t, target)), type);
    if (node->count && !clang_isDeclaration(target.kind)) /* a template's parameter, with its argument below it */
        return evaluate(l, node_last(node));
    return object_result(UNKNOWN_OPERAND, type);
}

Result this_pointer(Lowering *l) {
    Result slot;
    if (captured_slot(l, clang_getNullCursor(), &slot))
        return slot.type->kind == IR_TYPE_RECORD ? scalar_result(slot.operand, type_pointer_to(l->t, slot.type))
                                                 : scalar_result(value_of(l, slot), slot.type);
    if (l->closure || !l->function->has_this)
        return scalar_result(UNKNOWN_OPERAND, type_pointer_to(l->t, builtin(l, "void")));
    const IrType *type = l->function->ir->locals[0].type;
    return scalar_result(emit_load(l, local_operand(0), type), type);
}

/* The other children are template arguments. */
Node *written_owner(Lowering *l, Node *member) {
    for (uint32_t i = 0; i < member->count; i++)
        if (!type_is_arithmetic(type_at(l, member->children[i])))
            return member->children[i];
    return NULL;
}

Result member_owner(Lowering *l, Node *member) {
    Node *owner = written_owner(l, member);
    if (!owner) {
        locate(l, member);
        Result self = this_pointer(l);
        self.operand.text = g_intern_static_string("this");
        return object_result(self.operand, self.type->element);
    }
    const IrType *type = type_at(l, owner);
    if (type->element)
        return object_result(with_words(l, lower_value(l, owner), owner), type->element);
    return object_result(lower_address(l, owner), type);
}

Result field_slot(Lowering *l, Result object, CXCursor declaration) {
    const IrType *owner = record_owning(l->t, declaration);
    const IrField *field = record_field(record_of(l->t, owner), declaration);
    int64_t offset;
    if (!type_find_part(object.type, owner, &offset))
        offset = 0;
    if (field)
        return object_result(emit_field(l, object.operand, offset, owner, field), field->type);
    long long bits = clang_Cursor_getOffsetOfField(declaration);
    return object_result(bits < 0 ? UNKNOWN_OPERAND : emit_offset(l, object.operand, offset + bits / BITS),
                         type_of(l->t, clang_getCursorType(declaration)));
}

Result lower_member(Lowering *l, Node *node) {
    CXCursor target = node_target(node);
    if (target.kind != CXCursor_FieldDecl)
        return clang_isDeclaration(target.kind) ? lower_name(l, node)
                                                : object_result(UNKNOWN_OPERAND, type_at(l, node));
    Result owner = member_owner(l, node);
    locate(l, node);
    Result slot = field_slot(l, owner, target);
    if (!owner.operand.type && !l->borrowing) /* no pointer of the user's leads here */
        slot.operand.text = node_words(l->t, node);
    return follow_reference(l, slot);
}
