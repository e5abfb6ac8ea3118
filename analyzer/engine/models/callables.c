/* A std::function holds a pointer to a box, whose type is that of the function pointer or closure in it. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/paths/invoke.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"

static const char BOX[] = "std::function";

static Region *box_of(State *state, Value self) {
    Region *box = value_region(memory_load(state, self, POINTER_BYTES, true));
    return box && box->maker == BOX ? box : NULL;
}

Callable callable_at(State *state, const IrType *type, Value address, int argument_count) {
    if (address.kind == VALUE_FUNCTION)
        return (Callable){.function = address.function};
    if (objects_is(type, "std::function")) {
        Region *box = box_of(state, address);
        return box ? callable_at(state, box->type, value_pointer(box), argument_count) : (Callable){0};
    }
    if (objects_is(type, "std::reference_wrapper"))
        return callable_at(state, objects_type_argument(type, 0), memory_load(state, address, POINTER_BYTES, true),
                           argument_count);
    if (type && type->kind == IR_TYPE_RECORD)
        return (Callable){objects_call_operator(type, argument_count), address};
    Value function =
        memory_load(state, address, type && type->size > POINTER_BYTES ? type->size : POINTER_BYTES, false);
    return (Callable){.function = function.kind == VALUE_FUNCTION ? function.function : NULL};
}

Callable callable_of_argument(const Call *call, uint32_t position, int argument_count) {
    return callable_at(call->state, call_type(call, position), call_value(call, position), argument_count);
}

static Value forward(const Call *call, uint32_t position, const IrType *wanted) {
    State *state = call->state;
    const IrType *passed = call_type(call, position);
    Value value = call_value(call, position);
    if (objects_is(passed, "std::reference_wrapper")) {
        value = memory_load(state, value, POINTER_BYTES, true);
        passed = objects_type_argument(passed, 0);
        bool is_scalar = passed && passed->kind != IR_TYPE_RECORD && wanted && wanted->kind != IR_TYPE_REFERENCE;
        return is_scalar ? memory_load_typed(state, value, passed) : value;
    }
    bool is_record = passed && passed->kind == IR_TYPE_RECORD;
    if (wanted && wanted->kind == IR_TYPE_REFERENCE) {
        /* A conversion to another class is not followed. */
        bool converts = wanted->element && passed && wanted->element->name != passed->name &&
                        (wanted->element->is_library || !is_record);
        if (converts)
            memory_escape(state, value, ESCAPE_KEPT);
        return converts ? unknown_value(state->engine, wanted) : value;
    }
    if (objects_is(passed, "std::shared_ptr") || objects_is(passed, "std::unique_ptr"))
        return memory_load(state, value, POINTER_BYTES, true);
    return is_record ? value : evaluate_cast(state, call_scalar(call, position), wanted);
}

uint32_t callable_forward(const Call *call, uint32_t first, const IrFunction *function, Value *arguments,
                          uint32_t count) {
    for (uint32_t i = first; i < call->count; i++) {
        if (count < function->parameter_count && count < MAX_FORWARDED) {
            arguments[count] = forward(call, i, function->locals[count].type);
            count++;
        } else {
            memory_escape(call->state, call->arguments[i], ESCAPE_WRITTEN);
        }
    }
    return count;
}

Value callable_invoke(Call *call, Callable callable, uint32_t first) {
    if (!callable.function) {
        Call unknown = *call;
        unknown.callee = NULL;
        unseen_call(&unknown);
        return (Value){0};
    }
    Value arguments[MAX_FORWARDED] = {callable.object};
    uint32_t count =
        callable_forward(call, first, callable.function, arguments, callable.object.kind != VALUE_UNDEFINED);
    return invoke_from(call, callable.function, arguments, count, call->result_address);
}

static Value new_box(Call *call, Value self, const IrType *type) {
    Value box = heap_allocate(call->state, (Value){0}, BOX);
    box.region->type = type;
    memory_store(call->state, self, POINTER_BYTES, box);
    return box;
}

static bool construct_function(Call *call, const IrType *type G_GNUC_UNUSED, Value self, uint32_t first) {
    const IrType *target = first < call->count ? call_type(call, first) : NULL;
    if (target && target->kind == IR_TYPE_RECORD)
        objects_copy(call, target, new_box(call, self, target), call_value(call, first),
                     call_argument_at(call, (int)first).operand->is_rvalue);
    else if (!target || value_is_null(call_scalar(call, first)))
        memory_zero(call->state, self, POINTER_BYTES);
    else
        memory_store(call->state, new_box(call, self, NULL), POINTER_BYTES, call_scalar(call, first));
    return true;
}

static void copy_function(Call *call, const IrType *type G_GNUC_UNUSED, Value self, Value other, bool moves) {
    Region *box = box_of(call->state, other);
    if (box && box->type && !moves) {
        objects_copy(call, box->type, new_box(call, self, box->type), value_pointer(box), false);
        return;
    }
    memory_copy(call->state, self, other, POINTER_BYTES);
    if (moves)
        memory_zero(call->state, other, POINTER_BYTES);
}

static void destroy_function(Call *call, const IrType *type G_GNUC_UNUSED, Value self) {
    Region *box = box_of(call->state, self);
    if (box && box->type)
        objects_destroy(call, box->type, value_pointer(box));
}

static bool function_method(Call *call, const IrType *type, const char *name) {
    Value self = call_self(call);
    if (g_str_equal(name, "operator()"))
        call->result = callable_invoke(call, callable_at(call->state, type, self, (int)call->count - 1), 1);
    else if (g_str_equal(name, "operator bool"))
        call->result = evaluate_comparison(call->state, IR_NOT_EQUAL,
                                           memory_load(call->state, self, POINTER_BYTES, true), value_integer(0));
    else
        return false;
    return true;
}

const ClassModel FUNCTION_MODEL = {(const char *const[]){"std::function", NULL}, construct_function, copy_function,
                                   destroy_function, function_method};
