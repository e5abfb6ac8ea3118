/* A framework's functions, by their meanings in rules/vocabulary.h. A tensor is known by the unknown number in its
 * first bytes, which copies share, and all that it is asked is a fixed function of that number. */
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

/* Numbered apart from the operators, which opaque symbols also use. */
enum { ASK_DATA = 100, ASK_DEVICE_DATA, ASK_COUNT, ASK_DIMENSION, ASK_ON_DEVICE, ASK_STREAM };

static int64_t leading_bytes(const IrType *type) {
    return type && type->size > 0 ? MIN(type->size, POINTER_BYTES) : POINTER_BYTES;
}

static Term identity_of(const Call *call, uint32_t position) {
    const IrType *type =
        position == 0 && call->callee->owner ? call->callee->owner : type_target(call_type(call, position));
    return value_term(call->state, memory_load(call->state, call_value(call, position), leading_bytes(type), false));
}

static Symbol *answer(const Call *call, int question, Term detail) {
    return symbol_derive(&call->state->engine->terms, SYMBOL_OPAQUE, question, identity_of(call, 0), detail);
}

static Value number_answer(const Call *call, int question, Term detail) {
    return value_number(term_of_symbol(&call->state->engine->terms, answer(call, question, detail)));
}

static Value extent(const Call *call, int question, Term detail, Input input) {
    answer(call, question, detail)->input = input;
    return number_answer(call, question, detail);
}

static Value count_of(const Call *call) {
    return extent(call, ASK_COUNT, term_constant(0), INPUT_COUNT);
}

static Value dimension_of(const Call *call) {
    Term axis = value_term(call->state, call_scalar(call, 1));
    return extent(call, ASK_DIMENSION, axis, term_is(axis, 0) ? INPUT_LENGTH : INPUT_DIMENSION);
}

/* As the result, or as the first bytes of the object that the call gives. */
static void give(Call *call, Value value) {
    const IrType *type = call->callee->result_type;
    Value object = call->result_address;
    if (type && type->kind == IR_TYPE_REFERENCE) {
        object = call->result = value_pointer(shared_region(call->state->engine, REGION_UNKNOWN, SPACE_UNKNOWN, NULL));
    } else if (!type || type->kind != IR_TYPE_RECORD) {
        call->result = value;
        return;
    }
    memory_scramble(call->state, object, size_of(type_target(type)));
    memory_store(call->state, object, leading_bytes(type_target(type)), value);
}

static void give_data(Call *call) {
    State *state = call->state;
    Term none = term_constant(0);
    bool is_on_device = facts_decide(state, IR_NOT_EQUAL, number_answer(call, ASK_ON_DEVICE, none).term) == TRUTH_YES;
    Region *region = region_at_symbol(state->engine, answer(call, is_on_device ? ASK_DEVICE_DATA : ASK_DATA, none));
    if (is_on_device) {
        region->space = SPACE_DEVICE;
        region->origin = current_site(state);
        region->maker = call->callee->name;
    }
    region->is_tensor = true;
    const IrType *result = call->callee->result_type;
    if (result && result->kind == IR_TYPE_POINTER && result->element->kind != IR_TYPE_VOID && result->element->size > 0)
        state_edit(state, region)->traits.size =
            evaluate_product(state, count_of(call), evaluate_sizeof(state->engine, result->element));
    give(call, value_pointer(region));
}

static void give_current_stream(Call *call) {
    Engine *engine = call->state->engine;
    Symbol *stream =
        symbol_derive(&engine->terms, SYMBOL_OPAQUE, ASK_STREAM, call->state->thread.device, term_constant(0));
    Region *region = region_at_symbol(engine, stream);
    bool names_device = call->count && call->operands && !call->operands[0].is_default;
    if (!region->is_current_stream && !names_device && !call->state->process.may_have_selected &&
        !call->state->thread.selected.location)
        region->fetched_early = current_site(call->state);
    region->is_current_stream = true;
    give(call, value_pointer(region));
}

/* A guard holds nothing that is followed, so the device after it is simply not known. */
static void select_some_device(State *state) {
    state->thread.device = unknown_term(state->engine);
    state->thread.selected = current_site(state);
    state->thread.unseen_selection = state->process.may_have_selected = true;
}

/* A shape is written as a list in braces, which is an array behind a pointer. */
static void use_as_shape(State *state, Value value, int depth) {
    const Region *list = value_region(value);
    if (value_derivation(value).narrow)
        raise_narrow_use(&(NarrowUse){state, value, NULL});
    const Object *object =
        list && list->kind == REGION_LOCAL && !list->name && depth < 2 ? state_find(state, list) : NULL;
    for (uint32_t i = 0; object && i < object->count; i++)
        use_as_shape(state, object->bindings[i].value, depth + 1);
}

static void pass_arguments(Call *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        if (call->callee->kind == IR_CONSTRUCTOR)
            use_as_shape(call->state, call->arguments[i], 0);
        unseen_pass_to_library(call, i);
    }
    const IrType *result = call->callee->result_type;
    memory_scramble(call->state, call->result_address, size_of(result));
    streams_wait_for_all(call->state);
}

void frameworks_model(Call *call, Meaning meaning) {
    State *state = call->state;
    Term none = term_constant(0);
    switch (meaning) {
    case MEANS_TENSOR:
        if (call->callee->kind != IR_DESTRUCTOR)
            memory_store(state, call_self(call), POINTER_BYTES, value_number(identity_of(call, 1)));
        break;
    case MEANS_DATA: give_data(call); break;
    case MEANS_COUNT: call->result = count_of(call); break;
    case MEANS_DIMENSION: call->result = dimension_of(call); break;
    case MEANS_FITS_INT:
        call->result = evaluate_comparison(state, IR_LESS_EQUAL, count_of(call), value_integer(INT32_MAX));
        break;
    case MEANS_ROUNDED_UP_QUOTIENT:
        call->result = evaluate_rounded_up(state, call_scalar(call, 0), call_scalar(call, 1));
        break;
    case MEANS_PROPERTY:
        call->result = number_answer(call, (int)(g_str_hash(function_short_name(call->callee)) | 1U << 30),
                                     call->count > 1 ? value_term(state, call_scalar(call, 1)) : none);
        break;
    case MEANS_DESCRIPTOR: give(call, value_number(identity_of(call, 0))); break;
    case MEANS_ON_DEVICE: call->result = number_answer(call, ASK_ON_DEVICE, none); break;
    case MEANS_CURRENT_STREAM: give_current_stream(call); break;
    case MEANS_STREAM_HANDLE: call->result = memory_load(state, call_self(call), POINTER_BYTES, true); break;
    case MEANS_DEVICE_GUARD:
    case MEANS_SELECT_DEVICE: select_some_device(state); break;
    default: pass_arguments(call);
    }
}
