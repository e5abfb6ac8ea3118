#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

#include <string.h>

enum { SMALL_LITERAL = 8 };

static const IrType *innermost(const IrType *type) {
    while (type && type->kind == IR_TYPE_ARRAY)
        type = type->element;
    return type && type->size > 0 && type->kind != IR_TYPE_VOID ? type : NULL;
}

static bool is_arithmetic(const IrType *type) {
    return type->kind == IR_TYPE_INTEGER || type->kind == IR_TYPE_FLOAT;
}

/* Bytes are untyped, and records are often filled from arrays of their fields, or the reverse. */
static bool is_wrong_sizeof(const IrType *measured, const IrType *element) {
    if (measured && element && measured->kind == IR_TYPE_POINTER && element->kind != IR_TYPE_POINTER &&
        measured->element && measured->element->name == element->name)
        return true;
    if (!measured || !element || measured->size == element->size || element->size == 1 || measured->size == 1)
        return false;
    if (measured->kind == IR_TYPE_POINTER || element->kind == IR_TYPE_POINTER)
        return measured->kind == IR_TYPE_POINTER || is_arithmetic(measured);
    return is_arithmetic(measured) && is_arithmetic(element);
}

static const char *describe_size(const State *state, Argument bytes) {
    return bytes.operand->text ? describe(state, "the size '%s'", bytes.operand->text) : "the size";
}

/* What the size alone shows. `other` is the element at the other end of a copy, or NULL. */
static bool check_size(const Call *call, Argument bytes, const IrType *element, const IrType *other) {
    State *state = call->state;
    Derivation derivation = value_derivation(bytes.value);
    const IrType *measured = derivation.sizeof_type;
    const char *size = describe_size(state, bytes);
    Claim suspicion = {.rule = RULE_SUSPICIOUS_SIZE};
    if (derivation.overflow) {
        Finding *finding =
            claim(state, suspicion, "%s overflows an int before it reaches %s", size, describe_call(call));
        finding_note_at(finding, (Site){derivation.overflow, NULL}, "this overflows");
        finding_set_help(finding, "compute the size in size_t, from the first factor on");
    } else if (measured && element && is_wrong_sizeof(innermost(measured), element) &&
               (!other || is_wrong_sizeof(innermost(measured), other))) {
        claim(state, suspicion, "%s is computed from sizeof(%s), but the elements are of type '%s'", size,
              measured->name, element->name);
    } else if (derivation.is_element_count && element && element->size > 1) {
        claim(state, suspicion, "%s counts elements of type '%s', but %s takes bytes", size, element->name,
              describe_call(call));
    } else {
        return false;
    }
    return true;
}

static bool is_times(const State *state, Value product, Value count, const IrType *element) {
    return product.kind == VALUE_NUMBER &&
           term_equal(product.term, term_multiply(&state->engine->terms, count.term, term_constant(element->size)));
}

/* A cast lets a call store a size_t or a pointer in a smaller integer, and in what follows it. */
static void check_outputs(const Call *call) {
    for (uint32_t i = 0; call->api && call->operands && i < call->count; i++) {
        const IrOperand *out = &call->operands[i];
        const IrType *given = argument_element(call_argument_at(call, (int)i));
        const IrType *wanted =
            out->type && out->type->kind == IR_TYPE_POINTER && !out->type->element_is_const ? out->type->element : NULL;
        if (given && wanted && out->text && out->text[0] == '&' && !strchr(out->text, '[') &&
            given->kind == IR_TYPE_INTEGER && (wanted->kind == IR_TYPE_INTEGER || wanted->kind == IR_TYPE_POINTER) &&
            wanted->size > given->size && call->api->family != API_LIBRARY) {
            Finding *finding =
                claim(call->state, (Claim){.rule = RULE_SUSPICIOUS_SIZE}, "%s writes %d bytes to '%s', which has %d",
                      describe_call(call), (int)wanted->size, out->text + 1, (int)given->size);
            finding_set_help(finding, "declare it as '%s', and drop the cast", wanted->name);
        }
    }
}

static void check_pitch(const Call *call, ApiRole role) {
    Argument pitch = call_argument(call, role), width = call_argument(call, ARG_BYTES);
    if (!pitch.is_present || pitch.value.kind != VALUE_NUMBER || width.value.kind != VALUE_NUMBER ||
        value_is_null(pitch.value) || value_constant_or(call->state, call_argument(call, ARG_HEIGHT).value, 2) < 2 ||
        api_locate(call->api, role).field)
        return;
    Derivation derivation = value_derivation(pitch.value);
    const Symbol *quotient = term_symbol(&call->state->engine->terms, pitch.value.term);
    const IrType *element = value_derivation(width.value).sizeof_type;
    bool is_divided = derivation.quotient && quotient && element && element->size > 1 &&
                      term_is(derivation.quotient->divisor, element->size);
    if (!is_divided && !(element && element->size > 1 && !derivation.involves_sizeof &&
                         is_times(call->state, width.value, pitch.value, element)))
        return;
    Finding *finding =
        claim(call->state, (Claim){.rule = RULE_SUSPICIOUS_SIZE},
              "the pitch counts elements of type '%s', but %s takes bytes", element->name, describe_call(call));
    finding_set_help(finding, "pass the distance between two rows in bytes, as cudaMallocPitch gives it");
}

static bool check_call(const Call *call) {
    const IrType *pointer = argument_element(call_argument(call, ARG_OUT_POINTER));
    Argument bytes = call_argument(call, ARG_BYTES);
    if (call_is(call, API_ALLOCATE) && bytes.is_present)
        check_size(call, bytes, type_is_address(pointer) ? innermost(pointer->element) : NULL, NULL);
    check_outputs(call);
    if (call_is(call, API_COPY) || call_is(call, API_MEMSET)) {
        check_pitch(call, ARG_DST_PITCH);
        check_pitch(call, ARG_SRC_PITCH);
    }
    return false;
}

static bool is_bare_count(Value bytes) {
    return bytes.kind == VALUE_NUMBER && !value_derivation(bytes).involves_sizeof &&
           (bytes.term.sum || bytes.term.constant > SMALL_LITERAL);
}

static Value whole_size(const State *state, Value pointer) {
    return pointer.kind == VALUE_POINTER && term_is(pointer.term, 0) ? state_traits(state, pointer.region).size
                                                                     : (Value){0};
}

/* The allocation is `count` bytes long, where `count` is now seen to be a number of elements. */
static void blame_allocation(State *state, Value pointer, Value count, const IrType *element, const char *evidence) {
    Value size = whole_size(state, pointer);
    if (!is_bare_count(size) || pointer.region->kind != REGION_CUDA || !term_equal(size.term, count.term))
        return;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_SUSPICIOUS_SIZE, .site = pointer.region->origin},
              "%s takes bytes, but gets the number of elements of type '%s'", pointer.region->maker, element->name);
    finding_note_at(finding, current_site(state), "%s", evidence);
}

static bool holds_so_many(const State *state, const TransferEnd *end, Value count, const IrType *element) {
    Value size = whole_size(state, end->pointer.value);
    if (!is_times(state, size, count, element))
        return false;
    RegionKind kind = end->pointer.value.region->kind;
    return kind == REGION_LOCAL || kind == REGION_GLOBAL || value_derivation(size).involves_sizeof;
}

static bool check_count(const Transfer *transfer, const IrType *element) {
    State *state = transfer->call->state;
    Value bytes = transfer->bytes.value;
    const TransferEnd *ends[] = {&transfer->to, &transfer->from};
    const char *text = transfer->bytes.operand->text;
    bool is_count = is_bare_count(bytes) && !(text && strcasestr(text, "byte")) &&
                    (holds_so_many(state, ends[0], bytes, element) || holds_so_many(state, ends[1], bytes, element));
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        Value size = whole_size(state, ends[i]->pointer.value);
        if (is_bare_count(size) && (is_count || is_times(state, bytes, size, element)))
            blame_allocation(state, ends[i]->pointer.value, size, element, "it is copied here");
    }
    if (is_count)
        claim(state, (Claim){.rule = RULE_SUSPICIOUS_SIZE},
              "%s is the number of elements of type '%s', but %s takes bytes", describe_size(state, transfer->bytes),
              element->name, describe_call(transfer->call));
    return is_count;
}

static const IrType *element_of(const TransferEnd *end) {
    const Region *region = value_region(end->pointer.value);
    if (end->side == SIDE_SYMBOL)
        return region && region->global ? innermost(region->type) : NULL;
    return innermost(argument_element(end->pointer));
}

static bool check_transfer(const Transfer *transfer) {
    const IrType *to = element_of(&transfer->to);
    const IrType *from = element_of(&transfer->from);
    const IrType *element = to ? to : from;
    if (!transfer->bytes.is_present || check_size(transfer->call, transfer->bytes, element, from))
        return false;
    if (element && element->size > 1 && (!from || from->size == element->size) &&
        !call_argument(transfer->call, ARG_HEIGHT).is_present)
        check_count(transfer, element);
    return false;
}

/* A kernel that is told the size of the allocation as its number of elements. */
static bool check_device_access(const DeviceAccess *access) {
    const Launch *launch = access->launch;
    const Region *region = value_region(access->pointer.value);
    const IrType *element = region ? innermost(region->type) : NULL;
    if (!launch || !launch->summary || !launch->summary->has_bounds_test[0] || !element || element->size == 1 ||
        !access->access->element || access->access->element->name != element->name)
        return false;
    for (uint32_t i = 0; i < launch->argument_count && i < launch->kernel->parameter_count; i++) {
        g_autofree char *name =
            g_ascii_strdown(launch->kernel->locals[i].name ? launch->kernel->locals[i].name : "", -1);
        if (is_bare_count(launch->arguments[i].value) && !strstr(name, "byte") && launch->arguments[i].value.term.sum)
            blame_allocation(access->call->state, access->pointer.value, launch->arguments[i].value, element,
                             "the kernel is given that many elements here");
    }
    return false;
}

/* A loop whose index runs up to the size of the allocation. */
static bool check_host_access(const HostAccess *access) {
    State *state = access->state;
    Value pointer = access->pointer.value;
    const IrType *element = pointer.region->kind == REGION_CUDA ? innermost(pointer.region->type) : NULL;
    Value size = state_traits(state, pointer.region).size;
    Term index;
    if (element && element->size > 1 && is_bare_count(size) && pointer.term.sum &&
        term_divide_exactly(&state->engine->terms, pointer.term, term_constant(element->size), &index) &&
        facts_range(state, term_subtract(&state->engine->terms, index, size.term)).high == -1)
        blame_allocation(state, value_pointer(pointer.region), size, element, "that many elements are used here");
    return false;
}

const Check suspicious_size = {.host_access = check_host_access,
                               .call = check_call,
                               .transfer = check_transfer,
                               .device_access = check_device_access};
