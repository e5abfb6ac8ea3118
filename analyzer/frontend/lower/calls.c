/* Calls of functions, methods and operators. libclang gives them one kind, with constructions and launches. */
#include "analyzer/frontend/lower/lower.h"

#include <string.h>

static CXCursor named_function(Node *callee) {
    callee = node_unwrap(callee);
    bool is_name = callee->kind == CXCursor_DeclRefExpr || callee->kind == CXCursor_MemberRefExpr;
    CXCursor target = is_name ? node_target(callee) : clang_getNullCursor();
    return cursor_is_function(target) ? target : clang_getNullCursor();
}

CallParts call_parts(Node *call) {
    uint32_t count = MIN((uint32_t)MAX(clang_Cursor_getNumArguments(call->cursor), 0), call->count);
    CallParts parts = {.target = node_target(call), .arguments = call->children + call->count - count, .count = count};
    if (parts.target.kind == CXCursor_Constructor || call->count == count)
        return parts;
    if (count && node_is(call->children[0], clang_Cursor_getArgument(call->cursor, 0))) {
        parts.object = call->children[0];
        parts.callee = call->children[1];
        parts.arguments++;
        parts.count--;
    } else {
        parts.callee = call->children[0];
        parts.configuration = call->count == count + 2 ? call->children[1] : NULL;
    }
    parts.target = named_function(parts.callee);
    return parts;
}

static const IrType *declared_result(Lowering *l, const CallParts *parts) {
    if (!clang_Cursor_isNull(parts->target))
        return type_of(l->t, clang_getCursorResultType(parts->target));
    return type_of(l->t, clang_getResultType(callee_type(parts->callee)));
}

bool call_builds_object(Lowering *l, Node *call) {
    CallParts parts = call_parts(call);
    return !parts.callee || declared_result(l, &parts)->kind == IR_TYPE_RECORD;
}

static bool may_throw(const Lowering *l, const IrInstruction *call) {
    const IrFunction *caller = l->function->ir, *callee = call->a.kind == IR_FUNCTION ? call->a.function : NULL;
    if (!l->t->is_cxx || call->opcode != IR_CALL || caller->is_kernel || caller->is_device_only)
        return false;
    return !callee || (callee->kind != IR_DESTRUCTOR && (!callee->is_library || strstr(callee->name, "::")));
}

static unsigned flags_from_context(Lowering *l, Node *call) {
    Node *user = node_user(call);
    if (call == l->statement)
        return l->statement_flags;
    return user && node_is_explicit_cast(user) && type_at(l, user)->kind == IR_TYPE_VOID ? IR_VOIDED : 0;
}

IrOperand emit_call(Lowering *l, IrInstruction instruction, Node *call) {
    if (call && !l->borrowing) {
        locate(l, call);
        instruction.flags |= flags_from_context(l, call);
        instruction.macro = source_enclosing_macro(l->t, call->cursor);
    }
    instruction.flags |= l->t->has_stream_per_thread ? IR_PER_THREAD_STREAM : 0;
    int32_t unwind = may_throw(l, &instruction) ? cleanups_unwind(l, &instruction.flags) : IR_NO_BLOCK;
    bool has_value = instruction.type->kind != IR_TYPE_VOID && instruction.type->kind != IR_TYPE_RECORD;
    IrOperand result = has_value ? new_temp(l) : NO_OPERAND;
    IrInstruction *emitted = emit(l, instruction);
    emitted->unwind = unwind;
    emitted->result = has_value ? (int32_t)result.index : IR_NO_TEMP;
    if (instruction.a.kind == IR_FUNCTION && instruction.a.function->is_noreturn)
        end_block(l, IR_UNREACHABLE, NO_OPERAND, IR_NO_BLOCK);
    return result;
}

IrOperand emit_implicit_call(Lowering *l, const Function *function, IrOperand *arguments, uint32_t count,
                             unsigned flags) {
    const IrFunction *ir = function->ir;
    for (uint32_t i = 0; i < MIN(count, ir->parameter_count); i++) {
        arguments[i].type = ir->locals[i].type;
        arguments[i].is_rvalue = type_is_rvalue_reference(arguments[i].type);
    }
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(IrOperand));
    g_array_append_vals(operands, arguments, count);
    for (uint32_t i = count; i < ir->parameter_count; i++) {
        IrOperand fallback =
            lower_default_argument(l, function->declaration, i - function->has_this, ir->locals[i].type);
        g_array_append_val(operands, fallback);
    }
    return emit_call(l,
                     (IrInstruction){.opcode = IR_CALL,
                                     .flags = flags | IR_IMPLICIT,
                                     .a = function_operand(function),
                                     .type = ir->result_type,
                                     .arguments = (IrOperand *)operands->data,
                                     .argument_count = operands->len},
                     NULL);
}

static bool fold_call(Lowering *l, Node *call, const Function *function, Result *result) {
    int64_t value;
    const IrType *type = type_at(l, call);
    bool may_be_constexpr = function->ir->is_inline || g_str_has_prefix(function->ir->name, "__builtin_");
    if (!may_be_constexpr || (type->kind != IR_TYPE_INTEGER && type->kind != IR_TYPE_BOOL) ||
        !fold_integer(call, &value))
        return false;
    *result = scalar_result(integer_operand(value), type);
    return true;
}

/* Library functions that only pass their argument on. */
static bool lower_identity(Lowering *l, Node *call, const CallParts *parts, const IrFunction *function,
                           Result *result) {
    static const char *const casts[] = {"std::move", "std::forward", "std::move_if_noexcept", "std::as_const", NULL};
    const IrType *type = type_at(l, call);
    if (parts->count == 1 && g_strv_contains(casts, function->name)) {
        *result = object_result(lower_address(l, parts->arguments[0]), type);
        result->is_expiring = type_is_rvalue_reference(function->result_type);
    } else if (parts->count == 1 && strcmp(function->name, "std::addressof") == 0) {
        *result = scalar_result(lower_address(l, parts->arguments[0]), type);
    } else if (parts->count == 2 && strcmp(function->name, "__builtin_expect") == 0) {
        *result = scalar_result(lower_value(l, parts->arguments[0]), type);
    } else {
        return false;
    }
    return true;
}

static IrOperand as_this(Lowering *l, Result object, const IrType *owner, Node *words) {
    int64_t offset;
    IrOperand address = emit_offset(l, object.operand, type_find_part(object.type, owner, &offset) ? offset : 0);
    if (words)
        return describe_argument(l, address, words, type_pointer_to(l->t, owner));
    address.type = address.written_type = type_pointer_to(l->t, owner);
    return address;
}

static IrOperand lower_this(Lowering *l, const CallParts *parts, const IrType *owner) {
    if (parts->object)
        return as_this(l, object_result(lower_address(l, parts->object), type_at(l, parts->object)), owner,
                       parts->object);
    Node *member = node_unwrap(parts->callee);
    return as_this(l, member_owner(l, member), owner, written_owner(l, member));
}

/* An assignment that the compiler writes, or a destructor called by name. */
static Result lower_special_call(Lowering *l, Node *call, const CallParts *parts, Special special) {
    const IrType *owner = record_owning(l->t, parts->target);
    IrOperand source = NO_OPERAND;
    if (parts->count)
        source = describe_argument(l, lower_address(l, parts->arguments[0]), parts->arguments[0], NULL);
    IrOperand object = lower_this(l, parts, owner);
    locate(l, call);
    apply_special(l, special, object, source, owner);
    return object_result(object, owner);
}

/* The callee of (object.*method)(...), and `this` for it. */
static IrOperand lower_indirect_callee(Lowering *l, Node *callee, GArray *arguments) {
    Node *selection = node_unwrap(callee);
    if (!is_operator(selection, CXBinaryOperator_PtrMemD) && !is_operator(selection, CXBinaryOperator_PtrMemI))
        return with_words(l, lower_value(l, callee), callee);
    Node *owner = selection->children[0];
    IrOperand object = with_words(l, lower_value(l, owner), owner);
    g_array_append_val(arguments, object);
    return lower_value(l, selection->children[1]);
}

static Result lower_real_call(Lowering *l, Node *call, const CallParts *parts, const Function *function,
                              IrOperand destination) {
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(IrOperand));
    IrInstruction instruction = {.opcode = IR_CALL, .type = declared_result(l, parts)};
    instruction.a = function ? function_operand(function) : lower_indirect_callee(l, parts->callee, arguments);
    if (function && function->has_this) {
        IrOperand object = lower_this(l, parts, function->ir->owner);
        g_array_append_val(arguments, object);
        if (parts->object ? clang_CXXMethod_isVirtual(parts->target) != 0
                          : clang_Cursor_isDynamicCall(call->cursor) != 0)
            instruction.flags = IR_VIRTUAL;
    }
    lower_arguments(l, parts, arguments);
    const IrType *type = instruction.type = type_decayed(l->t, instruction.type);
    instruction.b = type->kind == IR_TYPE_RECORD ? destination : NO_OPERAND;
    instruction.arguments = (IrOperand *)arguments->data;
    instruction.argument_count = arguments->len;
    IrOperand value = emit_call(l, instruction, call);
    if (type->kind != IR_TYPE_REFERENCE)
        return scalar_result(value, type);
    value.text = l->borrowing ? NULL : node_words(l->t, parts->object ? parts->object : call);
    Result result = object_result(value, type->element);
    result.is_expiring = type_is_rvalue_reference(type);
    return result;
}

Result lower_call(Lowering *l, Node *call, IrOperand destination) {
    CallParts parts = call_parts(call);
    Result result = scalar_result(NO_OPERAND, type_at(l, call));
    if (!parts.callee) {
        if (destination.kind == IR_NONE)
            return lower_unparsed(l, call);
        lower_construction(l, call, &parts, destination);
        return result;
    }
    if (parts.configuration) {
        lower_launch(l, call, &parts);
        return result;
    }
    if (clang_Cursor_isNull(parts.target)) {
        bool destroys_scalar =
            parts.callee->kind == CXCursor_MemberRefExpr && clang_Cursor_isNull(node_target(parts.callee));
        return destroys_scalar ? result : lower_real_call(l, call, &parts, NULL, destination);
    }
    Special special = special_kind(parts.target);
    if (special == SPECIAL_DESTROY || (special != SPECIAL_NONE && clang_CXXMethod_isDefaulted(parts.target)))
        return lower_special_call(l, call, &parts, special);
    if (parts.target.kind == CXCursor_ConversionFunction &&
        record_of(l->t, record_owning(l->t, parts.target))->is_closure) {
        member_owner(l, node_unwrap(parts.callee));
        return scalar_result(closure_as_function(l, parts.target), result.type);
    }
    const Function *function = function_of(l->t, parts.target);
    if (fold_call(l, call, function, &result) || lower_identity(l, call, &parts, function->ir, &result))
        return result;
    return lower_real_call(l, call, &parts, function, destination);
}
