/* Containers that allocate nothing of interest: std::array, initializer lists and strings. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/summaries/call_graph.h"

static Value element_at(State *state, Value start, Value index, const IrType *element) {
    return evaluate_offset(state, start, index, element->size);
}

bool views_access(Call *call, const char *name, Value start, Value count, const IrType *element) {
    State *state = call->state;
    if (IS_ANY_OF(name, "data", "begin", "cbegin", "front"))
        call_return_pointer(call, start);
    else if (IS_ANY_OF(name, "end", "cend"))
        call_return_pointer(call, element_at(state, start, count, element));
    else if (g_str_equal(name, "back"))
        call_return_pointer(call, element_at(state, start, value_at(count, -1), element));
    else if (IS_ANY_OF(name, "operator[]", "at"))
        call_return_pointer(call, element_at(state, start, call_scalar(call, 1), element));
    else if (g_str_equal(name, "size"))
        call->result = value_derived(state->engine, count, (Derivation){.is_element_count = element->size > 1});
    else if (g_str_equal(name, "empty"))
        call->result = evaluate_comparison(state, IR_EQUAL, count, value_integer(0));
    else
        return false;
    return true;
}

static bool string_method(Call *call, const char *name) {
    Engine *engine = call->state->engine;
    if (!IS_ANY_OF(name, "c_str", "data") || engine->graph.effects & EFFECT_REGISTERS)
        return false;
    call->result = value_pointer(shared_region(engine, REGION_UNKNOWN, SPACE_HOST, "std::string"));
    return true;
}

static bool view_method(Call *call, const IrType *type, const char *name) {
    State *state = call->state;
    const IrType *element = objects_type_argument(type, 0);
    Value self = call_self(call);
    if (objects_is(type, "std::basic_string"))
        return string_method(call, name);
    if (!element || element->size <= 0)
        return false;
    if (objects_is(type, "std::array"))
        return views_access(call, name, self, value_integer(type->size / element->size), element);
    return views_access(call, name, memory_load(state, self, POINTER_BYTES, true),
                        memory_load(state, value_at(self, POINTER_BYTES), POINTER_BYTES, false), element);
}

const ClassModel VIEW_MODEL = {
    .names = (const char *const[]){"std::array", "std::initializer_list", "std::basic_string", NULL},
    .method = view_method};
