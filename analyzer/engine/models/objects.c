/* Constructs, copies and destroys objects for library templates, and sends a library class's methods to its model. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/paths/invoke.h"
#include "analyzer/engine/state/memory.h"

enum { MAX_ARRAY_ELEMENTS = 16 };

static const ClassModel *const MODELS[] = {&VECTOR_MODEL,         &VIEW_MODEL,     &UNIQUE_POINTER_MODEL,
                                           &SHARED_POINTER_MODEL, &FUNCTION_MODEL, &THREAD_MODEL};

static const ClassModel *model_of(const IrType *type) {
    for (size_t i = 0; type && type->template_name && i < G_N_ELEMENTS(MODELS); i++)
        if (g_strv_contains(MODELS[i]->names, type->template_name))
            return MODELS[i];
    return NULL;
}

bool objects_is(const IrType *type, const char *template_name) {
    return type && g_strcmp0(type->template_name, template_name) == 0;
}

const IrType *objects_type_argument(const IrType *type, uint32_t position) {
    return type && position < type->argument_count ? type->arguments[position] : NULL;
}

static const IrFunction *special_member(const IrType *type, IrFunctionKind kind) {
    for (uint32_t i = 0; i < type->method_count; i++)
        if (type->methods[i]->kind == kind)
            return type->methods[i];
    return NULL;
}

bool objects_are_trivial(const IrType *type) {
    if (type && type->kind == IR_TYPE_ARRAY)
        return objects_are_trivial(type->element);
    return type && !type->is_library && !special_member(type, IR_DESTRUCTOR) && !special_member(type, IR_CONSTRUCTOR) &&
           !special_member(type, IR_COPY_CONSTRUCTOR) && !special_member(type, IR_MOVE_CONSTRUCTOR);
}

const IrFunction *objects_call_operator(const IrType *type, int argument_count) {
    const IrFunction *found = NULL;
    for (uint32_t i = 0; type && i < type->method_count; i++) {
        const IrFunction *method = type->methods[i];
        if (!g_str_equal(function_short_name(method), "operator()"))
            continue;
        if (argument_count == ANY_COUNT)
            return method;
        if (method->parameter_count != (uint32_t)argument_count + 1)
            continue;
        if (found)
            return NULL;
        found = method;
    }
    return found;
}

static int constructor_fit(const Call *call, uint32_t first, const IrFunction *constructor) {
    uint32_t given = call->count - first;
    if (constructor->kind != IR_CONSTRUCTOR || constructor->parameter_count < given + 1)
        return 0;
    int fit = constructor->parameter_count == given + 1 ? 2 * MAX_FORWARDED + 2 : 1;
    for (uint32_t i = 0; i < given; i++) {
        const IrType *wanted = constructor->locals[i + 1].type;
        const IrType *passed = call_type(call, first + i);
        wanted = wanted && wanted->kind == IR_TYPE_REFERENCE ? wanted->element : wanted;
        if (wanted && passed)
            fit += (wanted->kind == passed->kind) + (wanted->name == passed->name);
    }
    return fit;
}

/* Overloads are told apart by counting and comparing types; a tie chooses none. */
static const IrFunction *choose_constructor(const Call *call, const IrType *type, uint32_t first) {
    const IrFunction *best = NULL;
    int best_fit = 0;
    for (uint32_t i = 0; i < type->method_count; i++) {
        int fit = constructor_fit(call, first, type->methods[i]);
        if (fit && fit >= best_fit)
            best = fit > best_fit ? type->methods[i] : NULL;
        best_fit = MAX(fit, best_fit);
    }
    return best;
}

static void construct_blindly(Call *call, const IrType *type, Value self, uint32_t first) {
    memory_scramble(call->state, self, size_of(type));
    for (uint32_t i = first; i < call->count; i++)
        unseen_pass_to_library(call, i);
}

void objects_construct(Call *call, const IrType *type, Value self, uint32_t first) {
    const ClassModel *model = model_of(type);
    const IrType *given = first + 1 == call->count ? call_type(call, first) : NULL;
    const IrFunction *constructor = type && !model ? choose_constructor(call, type, first) : NULL;
    if (type && given && type->kind != IR_TYPE_RECORD) {
        memory_store(call->state, self, type->size, call_scalar(call, first));
    } else if (type && given && given->name == type->name) {
        objects_copy(call, type, self, call_value(call, first), call_argument_at(call, (int)first).operand->is_rvalue);
    } else if (first == call->count && objects_are_trivial(type)) {
        memory_zero(call->state, self, size_of(type));
    } else if (constructor) {
        Value arguments[MAX_FORWARDED] = {self};
        if (first == call->count && constructor->is_implicit)
            memory_zero(call->state, self, size_of(type));
        invoke_from(call, constructor, arguments, callable_forward(call, first, constructor, arguments, 1), (Value){0});
    } else if (!model || !model->construct || !model->construct(call, type, self, first)) {
        construct_blindly(call, type, self, first);
    }
}

void objects_copy(Call *call, const IrType *type, Value self, Value other, bool moves) {
    const ClassModel *model = model_of(type);
    const IrFunction *constructor = type && moves ? special_member(type, IR_MOVE_CONSTRUCTOR) : NULL;
    if (type && !constructor)
        constructor = special_member(type, IR_COPY_CONSTRUCTOR);
    if (model && model->copy) {
        model->copy(call, type, self, other, moves);
    } else if (constructor) {
        invoke_from(call, constructor, (Value[]){self, other}, 2, (Value){0});
    } else if (!type || (type->is_library && !iterators_element(type))) {
        memory_escape_member(call->state, other, size_of(type), moves ? ESCAPE_WRITTEN : ESCAPE_KEPT);
        memory_scramble(call->state, self, size_of(type));
    } else {
        memory_copy(call->state, self, other, size_of(type));
    }
}

static void destroy_array(Call *call, const IrType *type, Value self) {
    int64_t each = size_of(type->element);
    if (each <= 0 || type->size / each > MAX_ARRAY_ELEMENTS) {
        memory_escape_member(call->state, self, size_of(type), ESCAPE_WRITTEN);
        return;
    }
    for (int64_t offset = type->size - each; offset >= 0; offset -= each)
        objects_destroy(call, type->element, value_at(self, offset));
}

void objects_destroy(Call *call, const IrType *type, Value self) {
    const ClassModel *model = model_of(type);
    const IrFunction *destructor = type ? special_member(type, IR_DESTRUCTOR) : NULL;
    if (objects_are_trivial(type))
        return;
    if (model && model->destroy)
        model->destroy(call, type, self);
    else if (destructor)
        invoke_from(call, destructor, &self, 1, (Value){0});
    else if (type && type->kind == IR_TYPE_ARRAY)
        destroy_array(call, type, self);
    else if (!type || type->is_library)
        memory_escape_member(call->state, self, size_of(type), ESCAPE_WRITTEN);
}

/* The new value is built first, as it may be owned by the old one. */
static void assign(Call *call, const IrType *type) {
    Value self = call_self(call);
    call->result = self;
    if (value_equal(self, call_value(call, 1)))
        return;
    Value built = heap_allocate(call->state, (Value){0}, NULL);
    objects_construct(call, type, built, 1);
    Value old = heap_allocate(call->state, (Value){0}, NULL);
    memory_copy(call->state, old, self, size_of(type));
    memory_copy(call->state, self, built, size_of(type));
    state_remove(call->state, built.region);
    objects_destroy(call, type, old);
    state_remove(call->state, old.region);
}

bool objects_model(Call *call) {
    const IrType *type = call->callee->owner;
    const ClassModel *model = model_of(type);
    const char *name = function_short_name(call->callee);
    if (!model || !call->count || call->callee->kind == IR_PLAIN_FUNCTION)
        return false;
    if (call->callee->kind != IR_METHOD && !model->destroy)
        return false;
    switch (call->callee->kind) {
    case IR_CONSTRUCTOR: objects_construct(call, type, call_self(call), 1); return true;
    case IR_COPY_CONSTRUCTOR:
    case IR_MOVE_CONSTRUCTOR:
        objects_copy(call, type, call_self(call), call_value(call, 1), call->callee->kind == IR_MOVE_CONSTRUCTOR);
        return true;
    case IR_DESTRUCTOR: objects_destroy(call, type, call_self(call)); return true;
    default: break;
    }
    if (!g_str_equal(name, "operator=") || !model->destroy)
        return model->method(call, type, name);
    assign(call, type);
    return true;
}
