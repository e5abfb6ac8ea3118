/* Calls of constructors. */
#include "analyzer/frontend/lower/lower.h"

#include "analyzer/ir/cuda.h"

void store_dim3(Lowering *l, IrOperand address, const IrType *type, const IrOperand *sizes) {
    for (int i = 0; i < AXES; i++)
        emit_store(l, emit_offset(l, address, type->fields[i].offset), sizes[i], type->fields[i].type);
}

static void construct_dim3(Lowering *l, Node **arguments, uint32_t count, IrOperand address, const IrType *type) {
    if (count == 1 && type_at(l, arguments[0])->kind == IR_TYPE_RECORD) {
        apply_special(l, SPECIAL_COPY, address, lower_address(l, arguments[0]), type);
        return;
    }
    IrOperand sizes[AXES];
    for (uint32_t i = 0; i < AXES; i++)
        sizes[i] = i < count && !is_default_argument(arguments[i])
                       ? lower_value_as(l, arguments[i], type->fields[i].type)
                       : integer_operand(1);
    store_dim3(l, address, type, sizes);
}

/* T() and T{} zero the object first, and `T name;` and `new T` do not. */
static bool zeroes_first(Lowering *l, Node *call) {
    const Span *span = node_span(l->t, call);
    if (span->is_written)
        return span->file->text[span->end - 1] == ')' || span->file->text[span->end - 1] == '}';
    const Node *user = node_user(call);
    return user && user->kind != CXCursor_VarDecl && user->kind != CXCursor_CXXNewExpr;
}

static void call_constructor(Lowering *l, Node *call, const Function *constructor, IrOperand address,
                             GArray *arguments) {
    address.type = address.written_type = constructor->ir->locals[0].type;
    g_array_prepend_val(arguments, address);
    emit_call(l,
              (IrInstruction){.opcode = IR_CALL,
                              .a = function_operand(constructor),
                              .type = builtin(l, "void"),
                              .arguments = (IrOperand *)arguments->data,
                              .argument_count = arguments->len},
              call);
}

void lower_construction(Lowering *l, Node *call, const CallParts *parts, IrOperand address) {
    const IrType *type = type_at(l, call);
    Special special = special_kind(parts->target);
    locate(l, call);
    if (parts->target.kind != CXCursor_Constructor) { /* a copy that may be left out, as all compilers do */
        if (parts->count && type_at(l, parts->arguments[0]) == type)
            lower_into(l, parts->arguments[0], address, type);
        else
            emit_store(l, address, lower_unparsed(l, call).operand, type);
    } else if (type_is_dim3(type)) {
        construct_dim3(l, parts->arguments, parts->count, address, type);
    } else if (type->kind == IR_TYPE_ARRAY || (special != SPECIAL_NONE && clang_CXXMethod_isDefaulted(parts->target))) {
        IrOperand source = NO_OPERAND;
        if (special == SPECIAL_COPY || special == SPECIAL_MOVE)
            source = lower_address(l, parts->arguments[0]);
        else if (!type->is_library && zeroes_first(l, call))
            emit(l, (IrInstruction){.opcode = IR_ZERO, .a = address, .type = type});
        apply_special(l, source.kind == IR_NONE ? SPECIAL_DEFAULT : special, address, source, type);
    } else {
        g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(IrOperand));
        lower_arguments(l, parts, arguments);
        call_constructor(l, call, function_of(l->t, parts->target), address, arguments);
    }
}

static bool can_take(Lowering *l, CXCursor constructor, Node **arguments, uint32_t count) {
    int parameters = clang_Cursor_getNumArguments(constructor);
    if (constructor.kind != CXCursor_Constructor || parameters < (int)count ||
        (parameters > (int)count &&
         clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(clang_Cursor_getArgument(constructor, count)))))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const IrType *wanted = variable_type(l->t, clang_Cursor_getArgument(constructor, i));
        const IrType *given = type_decayed(l->t, type_at(l, arguments[i]));
        wanted = wanted->kind == IR_TYPE_REFERENCE ? wanted->element : wanted;
        if (wanted != given && (wanted->kind == IR_TYPE_RECORD || given->kind == IR_TYPE_RECORD ||
                                type_is_arithmetic(wanted) != type_is_arithmetic(given)))
            return false;
    }
    return true;
}

static CXCursor sole_constructor(Lowering *l, const Record *record, Node **arguments, uint32_t count) {
    g_autoptr(GArray) methods = record_methods(l->t, record);
    CXCursor found = clang_getNullCursor();
    int matches = 0;
    for (guint i = 0; i < methods->len; i++)
        if (can_take(l, CURSOR_AT(methods, i), arguments, count) && ++matches)
            found = CURSOR_AT(methods, i);
    return matches == 1 ? found : clang_getNullCursor();
}

/* The constructor is only known to be the library's, which may keep what it is given. */
static const Function *some_constructor(Lowering *l, const IrType *type) {
    Function *function = function_made_up(l->t, intern_format("library:construct#%s", type->name),
                                          g_intern_static_string("std::construct_at"), builtin(l, "void"),
                                          (const IrType *[]){type_pointer_to(l->t, type), NULL});
    function->ir->is_library = function->ir->is_variadic = true;
    return function;
}

bool construct_from(Lowering *l, Node **arguments, uint32_t count, IrOperand address, const IrType *type) {
    const Record *record = record_of(l->t, type);
    if (!record || !l->t->is_cxx)
        return false;
    if (type_is_dim3(type)) {
        construct_dim3(l, arguments, count, address, type);
    } else if (count == 0) {
        apply_special(l, SPECIAL_DEFAULT, address, NO_OPERAND, type);
    } else {
        CallParts parts = {
            .target = sole_constructor(l, record, arguments, count), .arguments = arguments, .count = count};
        g_autoptr(GArray) operands = g_array_new(false, false, sizeof(IrOperand));
        g_array_append_val(operands, address);
        lower_arguments(l, &parts, operands);
        emit_implicit_call(
            l, clang_Cursor_isNull(parts.target) ? some_constructor(l, type) : function_of(l->t, parts.target),
            (IrOperand *)operands->data, operands->len, 0);
    }
    return true;
}
