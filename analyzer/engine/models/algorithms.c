/* The standard library's free functions that read, write or exchange the program's data, or call its code. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/paths/invoke.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"

#include <string.h>

enum { MAX_VISITED = 8 };

typedef enum { WRITES_NOTHING, WRITES_FIRST, WRITES_LAST, NO_ALGORITHM } Output;

static Output output_of(const char *name) {
    if (IS_ANY_OF(name, "accumulate", "reduce", "inner_product", "max_element", "min_element", "minmax_element", "find",
                  "find_if", "count", "count_if", "equal", "mismatch", "all_of", "any_of", "none_of", "is_sorted",
                  "lower_bound", "upper_bound", "binary_search"))
        return WRITES_NOTHING;
    if (IS_ANY_OF(name, "fill", "fill_n", "iota", "generate", "generate_n", "sort", "stable_sort", "reverse", "shuffle",
                  "nth_element", "replace", "rotate", "unique", "for_each"))
        return WRITES_FIRST;
    return IS_ANY_OF(name, "copy", "copy_n", "copy_if", "transform", "partial_sum", "inclusive_scan", "exclusive_scan")
               ? WRITES_LAST
               : NO_ALGORITHM;
}

static bool is_range(const Call *call, uint32_t position) {
    const IrType *type = call_type(call, position);
    return iterators_element(type) && !strstr(type->name, "thrust::");
}

static void use_range(Call *call, uint32_t position, bool writes) {
    Argument start = iterators_argument(call, position);
    const IrType *element = iterators_element(call_type(call, position));
    host_touch(call->state, start, writes && !g_str_has_suffix(call->callee->name, "for_each"), call->callee->name);
    if (element->kind == IR_TYPE_POINTER || element->kind == IR_TYPE_RECORD)
        memory_escape_member(call->state, start.value, INT32_MAX, writes ? ESCAPE_WRITTEN : ESCAPE_KEPT);
    if (writes)
        memory_overwrite(call->state, start.value);
}

static bool visit_each(Call *call) {
    const IrType *element = iterators_element(call_type(call, 0));
    Value begin = iterators_argument(call, 0).value;
    Value end = iterators_argument(call, 1).value;
    Callable callable = callable_of_argument(call, 2, 1);
    bool has_object = callable.object.kind != VALUE_UNDEFINED;
    if (!callable.function || callable.function->parameter_count != 1U + has_object || begin.kind != VALUE_POINTER ||
        value_region(end) != begin.region || begin.term.sum || end.term.sum ||
        (end.term.constant - begin.term.constant) / element->size > MAX_VISITED)
        return false;
    const IrType *wanted = callable.function->locals[has_object].type;
    for (; begin.term.constant < end.term.constant; begin = value_at(begin, element->size)) {
        host_touch(call->state, argument_of(begin), false, call->callee->name);
        Value item =
            wanted && wanted->kind == IR_TYPE_REFERENCE ? begin : memory_load_typed(call->state, begin, element);
        invoke_from(call, callable.function, (Value[]){callable.object, item} + !has_object, 1 + has_object,
                    (Value){0});
    }
    return true;
}

static bool model_algorithm(Call *call, const char *name) {
    Output output = output_of(name);
    if (output == NO_ALGORITHM || call->count < 2 || !is_range(call, 0))
        return false;
    if (g_str_equal(name, "for_each") && visit_each(call))
        return true;
    Value first = iterators_argument(call, 0).value;
    bool has_end = is_range(call, 1) && !g_str_has_suffix(name, "_n");
    bool is_empty =
        has_end ? value_equal(first, iterators_argument(call, 1).value) : value_is_null(call_scalar(call, 1));
    uint32_t last = 0;
    for (uint32_t i = 0; i < call->count; i++)
        last = is_range(call, i) ? i : last;
    for (uint32_t i = 0; i < call->count && !is_empty; i++) {
        if (!is_range(call, i) || (output == WRITES_FIRST && i > 1))
            unseen_pass_to_library(call, i);
        else if (i != 1 || !has_end)
            use_range(call, i, output == WRITES_FIRST ? i == 0 : output == WRITES_LAST && i == last && i > 0);
    }
    memory_scramble(call->state, call->result_address, UNKNOWN_SIZE);
    return true;
}

static bool swap(Call *call, const IrType *type) {
    State *state = call->state;
    if (!type || type->size <= 0 || call->count != 2)
        return false;
    host_touch(state, call_argument_at(call, 0), true, call->callee->name);
    host_touch(state, call_argument_at(call, 1), true, call->callee->name);
    if (type->kind != IR_TYPE_RECORD && type->kind != IR_TYPE_ARRAY) {
        Value first = memory_load_typed(state, call_value(call, 0), type);
        memory_store(state, call_value(call, 0), type->size, memory_load_typed(state, call_value(call, 1), type));
        memory_store(state, call_value(call, 1), type->size, first);
        return true;
    }
    Value spare = heap_allocate(state, (Value){0}, NULL);
    memory_copy(state, spare, call_value(call, 0), type->size);
    memory_copy(state, call_value(call, 0), call_value(call, 1), type->size);
    memory_copy(state, call_value(call, 1), spare, type->size);
    state_remove(state, spare.region);
    return true;
}

static bool exchange(Call *call) {
    const IrType *type = call_type(call, 0);
    if (!type || type->kind == IR_TYPE_RECORD)
        return false;
    call->result = call_scalar(call, 0);
    memory_store(call->state, call_value(call, 0), type->size, call_scalar(call, 1));
    return true;
}

static void call_once(Call *call) {
    Value flag = call_value(call, 0);
    if (value_constant_or(call->state, memory_load(call->state, flag, sizeof(int32_t), false), 0) == 1)
        return;
    memory_store(call->state, flag, sizeof(int32_t), value_integer(1));
    callable_invoke(call, callable_of_argument(call, 1, (int)call->count - 2), 2);
}

bool algorithms_model(Call *call) {
    const IrFunction *callee = call->callee;
    const char *name = function_short_name(callee);
    if (g_str_equal(name, "swap") &&
        (g_str_has_prefix(callee->name, "std::") || g_str_has_prefix(callee->name, "thrust::")))
        return swap(call, callee->kind == IR_METHOD ? callee->owner : call_type(call, 0));
    if (callee->kind != IR_PLAIN_FUNCTION || !g_str_has_prefix(callee->name, "std::") || !call->count)
        return false;
    if (g_str_equal(name, "exchange"))
        return exchange(call);
    if (g_str_equal(name, "invoke"))
        call->result = callable_invoke(call, callable_of_argument(call, 0, (int)call->count - 1), 1);
    else if (g_str_equal(name, "call_once"))
        call_once(call);
    else
        return model_algorithm(call, name);
    return true;
}
