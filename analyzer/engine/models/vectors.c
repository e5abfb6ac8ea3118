/* The vectors of the standard library and of Thrust, as a pointer to their storage followed by a count. The storage's
 * size is known only while there is no spare capacity. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"
#include "analyzer/summaries/call_graph.h"

#include <string.h>

enum { COUNT_AT = POINTER_BYTES, MAX_ELEMENTS = 8 };

typedef struct {
    Call *call;
    State *state;
    Value self;
    const IrType *element;
    MemorySpace space;
    Value storage;
    Value count;
} Vector;

static MemorySpace space_of(const IrType *type) {
    const IrType *allocator = objects_type_argument(type, 1);
    if (objects_is(allocator, "std::allocator"))
        return SPACE_HOST;
    return objects_is(allocator, "thrust::device_allocator") ? SPACE_DEVICE : SPACE_UNKNOWN;
}

static bool is_vector(const IrType *type) {
    return type && type->template_name && g_strv_contains(VECTOR_MODEL.names, type->template_name);
}

/* std::vector<bool> packs its elements. */
static bool is_modelled(const IrType *type) {
    const IrType *element = objects_type_argument(type, 0);
    return element && element->size > 0 && !(element->kind == IR_TYPE_BOOL && objects_is(type, "std::vector"));
}

static Vector vector_at(Call *call, const IrType *type, Value self) {
    return (Vector){
        call, call->state, self, objects_type_argument(type, 0), space_of(type), value_integer(0), value_integer(0)};
}

static Vector vector_load(Call *call, const IrType *type, Value self) {
    State *state = call->state;
    Vector vector = vector_at(call, type, self);
    vector.storage = memory_load(state, self, POINTER_BYTES, true);
    vector.count = memory_load(state, value_at(self, COUNT_AT), POINTER_BYTES, false);
    if (vector.count.kind != VALUE_NUMBER)
        vector.count = unknown_value(state->engine, NULL);
    if (vector.storage.kind == VALUE_UNDEFINED)
        vector.storage = memory_load(state, (Value){0}, POINTER_BYTES, true);
    Region *region = value_region(vector.storage);
    bool may_be_pinned = vector.space == SPACE_HOST &&
                         (state->engine->graph.effects & EFFECT_REGISTERS || state->process.unknown_registered);
    if (region && region->kind == REGION_UNKNOWN && region->space == SPACE_UNKNOWN && !may_be_pinned) {
        region->space = vector.space;
        region->maker = type->template_name;
    }
    return vector;
}

static Value bytes_of(const Vector *vector, Value count) {
    return evaluate_product(vector->state, count, evaluate_sizeof(vector->state->engine, vector->element));
}

static Value element_at(const Vector *vector, int64_t index) {
    return value_at(vector->storage, index * vector->element->size);
}

static bool is_exactly_full(const Vector *vector) {
    Region *region = value_region(vector->storage);
    Value size = region ? state_traits(vector->state, region).size : (Value){0};
    return size.kind == VALUE_NUMBER && term_equal(size.term, bytes_of(vector, vector->count).term);
}

static void set_count(Vector *vector, Value count, bool is_full) {
    vector->count = count.kind == VALUE_NUMBER ? value_number(count.term) : unknown_value(vector->state->engine, NULL);
    memory_store(vector->state, value_at(vector->self, COUNT_AT), POINTER_BYTES, vector->count);
    if (vector->storage.kind == VALUE_POINTER)
        state_edit(vector->state, vector->storage.region)->traits.size =
            is_full ? bytes_of(vector, vector->count) : (Value){0};
}

static void allocate(Vector *vector, Value count) {
    Region *region = NULL;
    if (vector->space == SPACE_DEVICE && !value_is_null(count)) {
        cuda_enter(vector->call);
        region = allocation_resource(vector->call, REGION_CUDA, SPACE_DEVICE, "thrust::device_vector", (Value){0});
    } else if (vector->space != SPACE_DEVICE) {
        region = shared_region(vector->state->engine, REGION_HEAP, vector->space, "std::vector");
    }
    if (region) {
        region->has_owner = true;
        region->type = vector->element;
    }
    vector->storage = region ? value_pointer(region) : value_integer(0);
    memory_store(vector->state, vector->self, POINTER_BYTES, vector->storage);
    set_count(vector, count, true);
}

/* How many elements can be handled one by one, or -1. */
static int64_t few_elements(const Vector *vector) {
    int64_t count = value_constant_or(vector->state, vector->count, -1);
    return count <= MAX_ELEMENTS && vector->space != SPACE_DEVICE ? MAX(count, -1) : -1;
}

static void forget_elements(const Vector *vector) {
    if (vector->storage.kind == VALUE_POINTER)
        memory_escape_member(vector->state, vector->storage, INT32_MAX, ESCAPE_WRITTEN);
    memory_scramble(vector->state, vector->storage, UNKNOWN_SIZE);
}

static void destroy_elements(const Vector *vector) {
    int64_t count = few_elements(vector);
    if (objects_are_trivial(vector->element))
        return;
    for (int64_t i = 0; i < count; i++)
        objects_destroy(vector->call, vector->element, element_at(vector, i));
    if (count < 0)
        forget_elements(vector);
}

static void release(const Vector *vector) {
    const Region *region = value_region(vector->storage);
    destroy_elements(vector);
    if (!region || !region->has_owner)
        return;
    if (vector->space == SPACE_DEVICE)
        cuda_enter(vector->call);
    if (vector->space != SPACE_UNKNOWN)
        allocation_release(vector->call, argument_of(vector->storage), region->maker, vector->space);
    if (vector->space != SPACE_HOST)
        streams_wait_for_all(vector->state);
}

static void copy_elements(const Vector *vector, Value from, bool moves) {
    int64_t count = few_elements(vector);
    if (objects_are_trivial(vector->element)) {
        transfer_contents(vector->state, vector->storage, from, bytes_of(vector, vector->count));
    } else if (count < 0) {
        memory_escape(vector->state, from, moves ? ESCAPE_WRITTEN : ESCAPE_KEPT);
    } else {
        for (int64_t i = 0; i < count; i++)
            objects_copy(vector->call, vector->element, element_at(vector, i),
                         value_at(from, i * vector->element->size), moves);
    }
}

/* Each element is built from the call's argument at `position`, if it has one. */
static void fill(const Vector *vector, uint32_t position) {
    Call *call = vector->call;
    const IrType *given = position < call->count ? call_type(call, position) : NULL;
    bool has_value = given && given->name == vector->element->name;
    bool is_zero = !has_value || (given->kind != IR_TYPE_RECORD && value_is_null(call_scalar(call, position)));
    if (is_zero && objects_are_trivial(vector->element)) {
        if (vector->storage.kind == VALUE_POINTER)
            memory_reset(vector->state, vector->storage.region, value_integer(0));
        return;
    }
    int64_t count = few_elements(vector);
    for (int64_t i = 0; i < count; i++) {
        if (has_value)
            objects_copy(call, vector->element, element_at(vector, i), call_value(call, position), false);
        else
            objects_construct(call, vector->element, element_at(vector, i), call->count);
    }
    if (count < 0 && has_value)
        memory_escape_member(vector->state, call_value(call, position), given->size, ESCAPE_KEPT);
}

static void construct_from_range(Vector *vector, uint32_t first) {
    Call *call = vector->call;
    const IrType *source = iterators_element(call_type(call, first));
    Argument begin = iterators_argument(call, first);
    Argument end = iterators_argument(call, first + 1);
    Terms *terms = &vector->state->engine->terms;
    Term count = unknown_term(vector->state->engine);
    if (value_region(begin.value) == value_region(end.value))
        term_divide_exactly(terms, term_subtract(terms, end.value.term, begin.value.term), term_constant(source->size),
                            &count);
    if (vector->space == SPACE_HOST && !strstr(call_type(call, first)->name, "thrust::") && !term_is(count, 0))
        host_touch(vector->state, begin, false, "std::vector");
    allocate(vector, value_number(count));
    if (source->name == vector->element->name)
        copy_elements(vector, begin.value, false);
}

static bool construct_vector(Call *call, const IrType *type, Value self, uint32_t first) {
    const IrType *given = first < call->count ? call_type(call, first) : NULL;
    if (!is_modelled(type))
        return false;
    Vector vector = vector_at(call, type, self);
    if (!given || given == objects_type_argument(type, 1)) {
        allocate(&vector, value_integer(0));
    } else if (given->kind == IR_TYPE_INTEGER) {
        allocate(&vector, call_scalar(call, first));
        fill(&vector, first + 1);
    } else if ((is_vector(given) && is_modelled(given)) || objects_is(given, "std::initializer_list")) {
        Vector source = vector_load(call, given, call_value(call, first));
        allocate(&vector, source.count);
        if (source.element && source.element->name == vector.element->name)
            copy_elements(&vector, source.storage, false);
    } else if (iterators_element(given) && first + 1 < call->count) {
        construct_from_range(&vector, first);
    } else {
        return false;
    }
    if (g_str_has_prefix(type->template_name, "thrust::"))
        streams_wait_for_all(call->state);
    return true;
}

static void copy_vector(Call *call, const IrType *type, Value self, Value other, bool moves) {
    if (moves || !is_modelled(type)) {
        memory_copy(call->state, self, other, 2 * POINTER_BYTES);
        if (moves)
            memory_zero(call->state, other, 2 * POINTER_BYTES);
        return;
    }
    Vector source = vector_load(call, type, other);
    Vector vector = vector_at(call, type, self);
    allocate(&vector, source.count);
    copy_elements(&vector, source.storage, false);
}

static void destroy_vector(Call *call, const IrType *type, Value self) {
    if (is_modelled(type)) {
        Vector vector = vector_load(call, type, self);
        release(&vector);
    }
}

static void move_to_new_storage(Vector *vector, Value count) {
    Vector old = *vector;
    allocate(vector, count);
    Vector kept = *vector;
    kept.count = old.count;
    copy_elements(&kept, old.storage, true);
    release(&old);
}

static void resize(Vector *vector, Value count) {
    bool is_full = is_exactly_full(vector);
    if (count.kind != VALUE_NUMBER)
        count = unknown_value(vector->state->engine, NULL);
    if (term_equal(count.term, vector->count.term))
        return;
    if (value_is_null(vector->count) && (is_full || value_is_null(vector->storage))) {
        allocate(vector, count);
        fill(vector, 2);
    } else if (is_full && facts_compare(vector->state, count.term, IR_GREATER, vector->count.term) == TRUTH_YES) {
        move_to_new_storage(vector, count);
    } else {
        forget_elements(vector);
        set_count(vector, count, false);
    }
}

/* Only the first growth is certain to move the elements, and it shows a class that cannot be copied safely. */
static void append(Vector *vector) {
    if (value_is_null(vector->storage))
        allocate(vector, value_integer(vector->space == SPACE_DEVICE));
    bool is_full = is_exactly_full(vector);
    Value index = vector->space == SPACE_DEVICE ? unknown_value(vector->state->engine, NULL) : vector->count;
    bool may_alias = value_region(call_value(vector->call, 1)) == value_region(vector->storage);
    if (is_full && term_is(index.term, 1) && !objects_are_trivial(vector->element) && !vector->element->is_library &&
        !may_alias)
        move_to_new_storage(vector, index);
    set_count(vector, value_at(index, 1), is_full);
    Value slot = evaluate_offset(vector->state, vector->storage, index, vector->element->size);
    objects_construct(vector->call, vector->element, slot, 1);
    vector->call->result = slot;
}

static void change_blindly(Vector *vector) {
    Call *call = vector->call;
    for (uint32_t i = 1; i < call->count; i++) {
        const IrType *type = call_type(call, i);
        if (type && type->kind == IR_TYPE_POINTER && vector->space == SPACE_HOST && iterators_element(type) &&
            i + 1 < call->count)
            host_touch(vector->state, call_argument_at(call, (int)i), false, "std::vector");
        unseen_pass_to_library(call, i);
    }
    if (value_is_null(vector->storage))
        allocate(vector, unknown_value(vector->state->engine, NULL));
    forget_elements(vector);
    set_count(vector, (Value){0}, false);
    memory_scramble(vector->state, call->result_address, UNKNOWN_SIZE);
}

static bool vector_method(Call *call, const IrType *type, const char *name) {
    if (!is_modelled(type) || g_str_equal(name, "swap"))
        return false;
    Vector vector = vector_load(call, type, call_self(call));
    Region *storage = value_region(vector.storage);
    if (storage && !storage->name)
        storage->name = call_argument_at(call, 0).operand->text;
    if (views_access(call, name, vector.storage, vector.count, vector.element))
        return true;
    if (g_str_equal(name, "resize")) {
        resize(&vector, call_scalar(call, 1));
    } else if (IS_ANY_OF(name, "push_back", "emplace_back")) {
        append(&vector);
    } else if (g_str_equal(name, "clear")) {
        destroy_elements(&vector);
        set_count(&vector, value_integer(0), false);
    } else if (g_str_equal(name, "reserve") && storage) {
        set_count(&vector, vector.count, false);
    } else if (!IS_ANY_OF(name, "capacity", "max_size")) {
        change_blindly(&vector);
    }
    return true;
}

const ClassModel VECTOR_MODEL = {
    (const char *const[]){"std::vector", "thrust::device_vector", "thrust::host_vector", "thrust::detail::vector_base",
                          NULL},
    construct_vector,
    copy_vector,
    destroy_vector,
    vector_method,
};
