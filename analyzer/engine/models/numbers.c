/* Arithmetic that libraries do for a program, as far as sizes and grids go through it. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/products.h"
#include "analyzer/summaries/call_graph.h"

#include <math.h>

/* Of a real quotient of an integer input and a constant such as 256.0; else 0. */
static int64_t whole_divisor(const Engine *engine, const Symbol *quotient) {
    const Symbol *dividend = term_plain_symbol(&engine->terms, quotient->left);
    double divisor = (Value){.bits = (uint64_t)quotient->right.constant}.real;
    bool is_whole = !quotient->right.sum && divisor >= 1 && divisor <= INT32_MAX && divisor == floor(divisor);
    return dividend && dividend->input && is_whole ? (int64_t)divisor : 0;
}

/* Rounding a quotient of integers comes too late, so it stays that quotient. */
static Value rounded(const Call *call, bool upwards) {
    Value value = call_scalar(call, 0);
    if (value.kind == VALUE_REAL)
        value.real = upwards ? ceil(value.real) : floor(value.real);
    if (value.kind == VALUE_REAL || value_is_constant(value) || value_derivation(value).quotient)
        return value;
    Engine *engine = call->state->engine;
    const Symbol *symbol = value.kind == VALUE_NUMBER ? term_plain_symbol(&engine->terms, value.term) : NULL;
    bool is_share = symbol && symbol->kind == SYMBOL_OPAQUE && symbol->operator == IR_DIVIDE;
    int64_t divisor = is_share && upwards ? whole_divisor(engine, symbol) : 0;
    if (divisor)
        return evaluate_rounded_up(call->state, value_number(symbol->left), value_integer(divisor));
    return value_derived(engine, unknown_value(engine, NULL),
                         (Derivation){.halvings = is_share ? UNKNOWN_DIVISOR_HALVINGS : 0});
}

static void give_extreme(Call *call, bool is_least) {
    Value value = evaluate_extreme(call->state, call_scalar(call, 0), call_scalar(call, 1), is_least);
    const IrType *type = call->callee->result_type;
    call->result = value;
    if (type && type->kind == IR_TYPE_REFERENCE) {
        call->result = heap_allocate(call->state, (Value){0}, NULL);
        memory_store(call->state, call->result, type->element->size, value);
    }
}

/* The front end gives a type that it knows as its name. */
static bool compare_types(Call *call) {
    const Region *a = value_region(call_value(call, 0));
    const Region *b = value_region(call_value(call, 1));
    if (a && b && a->kind == REGION_LITERAL && b->kind == REGION_LITERAL)
        call->result = value_integer((a == b) == g_str_has_suffix(call->callee->name, "=="));
    return true;
}

/* make_cudaExtent, make_cudaPitchedPtr, make_int2 and their like take a struct's fields in order. */
static bool make_record(Call *call) {
    const IrType *type = call->callee->result_type;
    if (!g_str_has_prefix(call->callee->name, "make_") || !type || type->kind != IR_TYPE_RECORD ||
        type->field_count != call->count)
        return false;
    for (uint32_t i = 0; i < call->count; i++)
        if (type->fields[i].type != call_type(call, i) || type->fields[i].type->kind == IR_TYPE_RECORD)
            return false;
    for (uint32_t i = 0; i < call->count; i++)
        memory_store(call->state, value_at(call->result_address, type->fields[i].offset), type->fields[i].type->size,
                     call->arguments[i]);
    return true;
}

bool numbers_model(Call *call) {
    if (IS_ANY_OF(call->callee->name, "std::type_info::operator==", "std::type_info::operator!="))
        return compare_types(call);
    if (make_record(call))
        return true;
    const char *name = function_short_name(call->callee);
    const IrType *type = call_type(call, 0);
    if (call->callee->kind != IR_PLAIN_FUNCTION || !type ||
        (type->kind != IR_TYPE_INTEGER && type->kind != IR_TYPE_FLOAT))
        return false;
    if (call->count == 1 && IS_ANY_OF(name, "ceil", "ceilf", "floor", "floorf"))
        call->result = rounded(call, name[0] == 'c');
    else if (call->count == 2 && IS_ANY_OF(name, "min", "max"))
        give_extreme(call, g_str_equal(name, "min"));
    else if (g_str_equal(name, "__builtin_expect"))
        call->result = call_value(call, 0);
    else
        return false;
    return true;
}
