/* Classes that only wrap a pointer: iterators over contiguous memory, Thrust's device_ptr and device_reference, and
 * std::reference_wrapper. The pointer is their first word. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"
#include "analyzer/summaries/call_graph.h"

#include <string.h>

const IrType *iterators_element(const IrType *type) {
    if (type && type->kind == IR_TYPE_POINTER)
        return type->element && type->element->size > 0 && type->element->kind != IR_TYPE_FUNCTION ? type->element
                                                                                                   : NULL;
    const char *name = type ? type->template_name : NULL;
    const IrType *first = objects_type_argument(type, 0);
    if (!name || !first)
        return NULL;
    if (IS_ANY_OF(name, "thrust::device_ptr", "thrust::pointer"))
        return first->size > 0 ? first : NULL;
    bool wraps_first = IS_ANY_OF(name, "__gnu_cxx::__normal_iterator", "thrust::detail::normal_iterator",
                                 "thrust::iterator_facade", "thrust::iterator_adaptor");
    return wraps_first ? iterators_element(first) : NULL;
}

static bool is_wrapper(const IrType *type) {
    return type && type->kind == IR_TYPE_RECORD && iterators_element(type);
}

Argument iterators_argument(const Call *call, uint32_t position) {
    Argument argument = call_argument_at(call, (int)position);
    argument.value = is_wrapper(call_type(call, position))
                         ? memory_load(call->state, argument.value, POINTER_BYTES, true)
                         : call_scalar(call, position);
    return argument;
}

static bool compare(Call *call, const char *name, Value pointer) {
    static const char *const NAMES[] = {"operator==", "operator!=", "operator<",
                                        "operator<=", "operator>",  "operator>="};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (g_str_equal(name, NAMES[i])) {
            call->result = evaluate_comparison(call->state, (IrOperator)(IR_EQUAL + i), pointer,
                                               iterators_argument(call, 1).value);
            return true;
        }
    }
    return false;
}

static Value distance(State *state, Value from, Value to, const IrType *element) {
    Terms *terms = &state->engine->terms;
    Term count = {0};
    Term bytes = term_subtract(terms, value_term(state, to), value_term(state, from));
    return term_divide_exactly(terms, bytes, term_constant(element->size), &count) ? value_number(count) : (Value){0};
}

static bool step(Call *call, const char *name, Value pointer, const IrType *element) {
    State *state = call->state;
    int64_t scale = strchr(name, '-') ? -element->size : element->size;
    if (g_str_equal(name, "operator-") && is_wrapper(call_type(call, 1))) {
        call->result = distance(state, iterators_argument(call, 1).value, pointer, element);
    } else if (IS_ANY_OF(name, "operator+", "operator-", "operator[]")) {
        call_return_pointer(call, evaluate_offset(state, pointer, call_scalar(call, 1), scale));
    } else if (IS_ANY_OF(name, "operator+=", "operator-=", "operator++", "operator--")) {
        Value by = strchr(name, '=') ? call_scalar(call, 1) : value_integer(1);
        memory_store(state, call_self(call), POINTER_BYTES, evaluate_offset(state, pointer, by, scale));
        call_return_pointer(call, call->result_address.kind == VALUE_POINTER ? pointer : call_self(call));
    } else {
        return false;
    }
    return true;
}

static bool model_wrapper(Call *call, const char *name, const IrType *element) {
    State *state = call->state;
    Value self = call_self(call);
    IrFunctionKind kind = call->callee->kind;
    if (kind == IR_DESTRUCTOR)
        return true;
    if ((kind != IR_METHOD && kind != IR_PLAIN_FUNCTION) || g_str_equal(name, "operator=")) {
        memory_store(state, self, POINTER_BYTES,
                     call->count > 1 ? iterators_argument(call, 1).value : value_integer(0));
        call->result = self;
        return true;
    }
    Value pointer = memory_load(state, self, POINTER_BYTES, true);
    if (!IS_ANY_OF(name, "operator*", "operator->", "get"))
        return compare(call, name, pointer) || step(call, name, pointer, element);
    call_return_pointer(call, pointer);
    return true;
}

/* Each use of a device_reference is a blocking copy. */
static bool model_device_reference(Call *call) {
    if (call->callee->kind != IR_METHOD)
        return call->callee->kind == IR_DESTRUCTOR;
    Value pointer = memory_load(call->state, call_self(call), POINTER_BYTES, true);
    if (g_str_has_suffix(call->callee->name, "operator&") && call->count == 1) {
        call_return_pointer(call, pointer);
        return true;
    }
    launch_use_pointer(call, argument_of(pointer), true);
    streams_wait_for_all(call->state);
    for (uint32_t i = 1; i < call->count; i++)
        memory_escape(call->state, call_scalar(call, i), ESCAPE_KEPT);
    return true;
}

static bool model_free_function(Call *call) {
    const char *name = call->callee->name;
    const IrType *first = call_type(call, 0);
    if (IS_ANY_OF(name, "thrust::raw_pointer_cast", "thrust::device_pointer_cast") && first) {
        call_return_pointer(call, first->kind == IR_TYPE_RECORD
                                      ? memory_load(call->state, call_value(call, 0), POINTER_BYTES, true)
                                      : call_scalar(call, 0));
    } else if (IS_ANY_OF(name, "std::ref", "std::cref") && !objects_is(first, "std::reference_wrapper")) {
        call_return_pointer(call, call_value(call, 0));
    } else if (IS_ANY_OF(name, "std::begin", "std::end", "std::data") && first && first->kind == IR_TYPE_ARRAY) {
        call->result = value_at(call_value(call, 0), g_str_equal(name, "std::end") ? first->size : 0);
    } else if (IS_ANY_OF(name, "std::distance", "thrust::distance") && iterators_element(first)) {
        call->result = distance(call->state, iterators_argument(call, 0).value, iterators_argument(call, 1).value,
                                iterators_element(first));
    } else {
        return is_wrapper(first) && g_str_has_prefix(function_short_name(call->callee), "operator") &&
               model_wrapper(call, function_short_name(call->callee), iterators_element(first));
    }
    return true;
}

bool iterators_model(Call *call) {
    const IrType *owner = call->callee->owner;
    if (!call->count)
        return false;
    if (call->callee->kind == IR_PLAIN_FUNCTION)
        return model_free_function(call);
    if (objects_is(owner, "thrust::device_reference") || objects_is(owner, "thrust::reference"))
        return model_device_reference(call);
    if (objects_is(owner, "std::reference_wrapper") && call->callee->kind == IR_METHOD && call->count == 1) {
        call->result = memory_load(call->state, call_self(call), POINTER_BYTES, true);
        return true;
    }
    return is_wrapper(owner) && model_wrapper(call, function_short_name(call->callee), iterators_element(owner));
}
