/* Copies and memsets. Contents move with them, so that a pointer inside an uploaded struct is still known. */
#include "analyzer/engine/events/claims.h"
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

enum { MAX_COPIED_POINTERS = 16, MAX_BATCH_ITEMS = 8 };

typedef struct {
    ApiRole by_kind;
    ApiRole on_host;
    ApiRole on_device;
    ApiRole symbol;
    ApiRole pitch;
    ApiRole device;
    int64_t device_bit; /* of a cudaMemcpyKind */
    ApiRole array;
    ApiRole type;
    ApiRole operand;

} EndRoles;

static const EndRoles DESTINATION = {ARG_DST,       ARG_DST_HOST,      ARG_DST_DEVICE, ARG_DST_SYMBOL,
                                     ARG_DST_PITCH, ARG_DST_DEVICE_ID, KIND_TO_DEVICE, ARG_DST_ARRAY,
                                     ARG_DST_TYPE,  ARG_DST_OPERAND};
static const EndRoles SOURCE = {ARG_SRC,           ARG_SRC_HOST,     ARG_SRC_DEVICE, ARG_SRC_SYMBOL, ARG_SRC_PITCH,
                                ARG_SRC_DEVICE_ID, KIND_FROM_DEVICE, ARG_SRC_ARRAY,  ARG_SRC_TYPE,   ARG_SRC_OPERAND};

static Side side_by_kind(const Call *call, const EndRoles *roles) {
    Argument kind = call_argument(call, ARG_KIND);
    if (call_is(call, API_MEMSET))
        return SIDE_DEVICE;
    int64_t value = kind.is_present ? value_constant_or(call->state, kind.value, KIND_DEFAULT) : KIND_DEFAULT;
    if (value < 0 || value >= KIND_DEFAULT)
        return SIDE_ANY;
    return value & roles->device_bit ? SIDE_DEVICE : SIDE_HOST;
}

/* Of a box, only the first slice counts. */
static Value extent_of(const Call *call, const EndRoles *roles, Value width) {
    Argument height = call_argument(call, ARG_HEIGHT);
    Argument pitch = call_argument(call, roles->pitch);
    if (!height.is_present || width.kind != VALUE_NUMBER)
        return width;
    if (!pitch.is_present || height.value.kind != VALUE_NUMBER)
        return (Value){0};
    Argument depth = call_argument(call, ARG_DEPTH);
    if (value_is_null(height.value) || (depth.is_present && value_is_null(depth.value)))
        return value_integer(0);
    Value full_rows = evaluate_product(call->state, value_at(height.value, -1), pitch.value);
    return value_number(term_add(&call->state->engine->terms, full_rows.term, width.term));
}

/* A struct has fields for each kind of end, and says which it uses. Returns ARG_NONE for an array, or if that is not
 * known. */
static ApiRole role_in_use(const Call *call, const EndRoles *roles, ApiRole role) {
    Argument type = call_argument(call, roles->type), array = call_argument(call, roles->array),
             operand = call_argument(call, roles->operand);
    if (type.is_present)
        return api_typed_side(value_constant_or(call->state, type.value, 0), roles == &DESTINATION) == role ? role
                                                                                                            : ARG_NONE;
    if (operand.is_present)
        return value_constant_or(call->state, operand.value, 0) == API_OPERAND_POINTER ? role : ARG_NONE;
    return !array.is_present || value_is_null(array.value) ? role : ARG_NONE;
}

static Argument end_argument(const Call *call, const EndRoles *roles, ApiRole role) {
    if (role_in_use(call, roles, role) == role)
        return call_argument(call, role);
    if (roles == &DESTINATION && call_argument(call, role).value.kind == VALUE_POINTER)
        memory_scramble_numbers(call->state, call_argument(call, role).value);
    return call_argument_at(call, -1);
}

static TransferEnd describe_end(const Call *call, const EndRoles *roles, Value width) {
    TransferEnd end = {end_argument(call, roles, roles->by_kind), side_by_kind(call, roles),
                       extent_of(call, roles, width), call_argument(call, roles->device)};
    const ApiRole fixed[] = {
        [SIDE_HOST] = roles->on_host, [SIDE_DEVICE] = roles->on_device, [SIDE_SYMBOL] = roles->symbol};
    for (Side side = SIDE_HOST; side <= SIDE_SYMBOL && !end.pointer.is_present; side++) {
        end.pointer = end_argument(call, roles, fixed[side]);
        end.side = side;
    }
    if (end.pointer.is_present && end.side == SIDE_SYMBOL)
        end.pointer.value =
            evaluate_offset(call->state, end.pointer.value, call_argument(call, ARG_SYMBOL_OFFSET).value, 1);
    return end;
}

/* With an unknown length, the pointers at the start are taken to arrive. */
static void copy_leading_pointers(State *state, Value to, Value from) {
    const Object *source = from.kind == VALUE_POINTER && !from.term.sum ? state_find(state, from.region) : NULL;
    Binding pointers[MAX_COPIED_POINTERS];
    uint32_t count = 0;
    bool loses_some = !source;
    for (uint32_t i = 0; source && i < source->count; i++) {
        const Binding *binding = &source->bindings[i];
        if (binding->value.kind != VALUE_POINTER ||
            (!binding->offset.sum && binding->offset.constant < from.term.constant))
            continue;
        if (count < MAX_COPIED_POINTERS && !binding->offset.sum)
            pointers[count++] = *binding;
        else
            loses_some = true;
    }
    if (loses_some)
        memory_escape_member(state, from, INT32_MAX, ESCAPE_KEPT);
    memory_overwrite(state, to);
    for (uint32_t i = 0; i < count; i++)
        memory_store(state, value_at(to, pointers[i].offset.constant - from.term.constant), pointers[i].size,
                     pointers[i].value);
}

void transfer_contents(State *state, Value to, Value from, Value bytes) {
    int64_t size = value_constant_or(state, bytes, UNKNOWN_SIZE);
    if (size >= 0 && from.kind == VALUE_POINTER && !to.term.sum && !from.term.sum)
        memory_copy(state, to, from, size);
    else
        copy_leading_pointers(state, to, from);
}

void transfer_fill(State *state, Value to, Value byte, Value bytes) {
    int64_t size = value_constant_or(state, bytes, UNKNOWN_SIZE);
    if (size < 0)
        memory_overwrite(state, to);
    else if (value_is_null(byte))
        memory_zero(state, to, size);
    else
        memory_scramble(state, to, size);
}

static void use_in_stream(const Transfer *transfer, Value stream, const TransferEnd *end, bool writes) {
    Call *call = transfer->call;
    bool is_dense = !call_argument(call, ARG_HEIGHT).is_present && end->extent.kind == VALUE_NUMBER;
    bool is_unstaged =
        !writes && state_space(call->state, end->pointer.value) == SPACE_HOST &&
        (call_argument(call, ARG_ATTRIBUTE_LIST).is_present || call_argument(call, ARG_SOURCE_ORDER).is_present);
    if (end->pointer.is_present && !value_is_null(end->extent))
        (is_unstaged ? streams_use_unstaged : streams_use)(call->state, stream, end->pointer.value,
                                                           is_dense ? end->extent.term : term_constant(1), writes,
                                                           call_name(call));
}

static bool reads_in_stream_order(const Call *call) {
    Argument attributes = call_argument(call, ARG_ATTRIBUTE_LIST), order = call_argument(call, ARG_SOURCE_ORDER);
    if (attributes.is_present)
        order = argument_of(call_field(
            call, attributes.value, &api_layout(LAYOUT_COPY_ATTRIBUTES)->fields[ARG_SOURCE_ORDER], ARG_SOURCE_ORDER));
    return !order.is_present || value_constant_or(call->state, order.value, 0) == API_SOURCE_IN_STREAM_ORDER;
}

/* An end that is no pointer is an array. Where the memory's space is not known, the call's kind may tell. */
static MemorySpace space_of_end(const State *state, const TransferEnd *end) {
    MemorySpace space = state_space(state, end->pointer.value);
    if (!end->pointer.is_present || (space == SPACE_UNKNOWN && end->side >= SIDE_DEVICE))
        return SPACE_DEVICE;
    return space == SPACE_UNKNOWN ? SPACE_HOST : space;
}

static void order(const Transfer *transfer) {
    Call *call = transfer->call;
    State *state = call->state;
    Value stream = call_argument(call, ARG_STREAM).value;
    MemorySpace to = space_of_end(state, &transfer->to), from = space_of_end(state, &transfer->from);
    /* A copy from the host that names no direction is meant for the device. */
    if (transfer->to.side == SIDE_ANY && from != SPACE_DEVICE &&
        state_space(state, transfer->to.pointer.value) == SPACE_UNKNOWN &&
        state_space(state, transfer->from.pointer.value) != SPACE_UNKNOWN)
        to = SPACE_DEVICE;
    ApiReturn returns = api_transfer_return(call->api, to, from);
    /* What is taken for the device's may be managed, and a plain call then waits. */
    bool is_guessed =
        !call_has(call, API_ASYNC) && !call_has(call, API_FENCE) &&
        ((transfer->to.pointer.is_present && state_space(state, transfer->to.pointer.value) == SPACE_UNKNOWN) ||
         (transfer->from.pointer.is_present && state_space(state, transfer->from.pointer.value) == SPACE_UNKNOWN));
    if (returns == RETURNS_DONE || returns == RETURNS_STAGED_IN_ORDER || is_guessed) {
        streams_wait_for(state, stream);
        return;
    }
    if (call_has(call, API_FENCE))
        streams_follow(state, unknown_value(state->engine, NULL), unknown_value(state->engine, NULL));
    streams_enqueue(state, stream);
    if (call_has(call, API_ASYNC)) {
        if (reads_in_stream_order(call))
            use_in_stream(transfer, stream, &transfer->from, false);
        use_in_stream(transfer, stream, &transfer->to, true);
    }
}

static void note_device_end(const Transfer *transfer, const TransferEnd *end) {
    State *state = transfer->call->state;
    Region *region = value_region(end->pointer.value);
    if (end->side == SIDE_DEVICE && region && region->kind == REGION_UNKNOWN && region->space == SPACE_UNKNOWN)
        state_edit(state, region)->traits.used_as_device = current_site(state);
}

static void move_bytes(Transfer transfer, Value width) {
    Call *call = transfer.call;
    bool is_misused = raise_transfer(&transfer);
    if (value_is_null(transfer.to.extent) || transfer.to.pointer.value.kind != VALUE_POINTER ||
        (transfer.from.pointer.is_present && transfer.from.pointer.value.kind != VALUE_POINTER))
        claims_abstain(call->state);
    order(&transfer);
    if (!is_misused) {
        note_device_end(&transfer, &transfer.to);
        note_device_end(&transfer, &transfer.from);
    }
    /* A loop that copies chunk by chunk is followed further, since its last chunk is where it goes wrong. */
    if (!transfer.to.pointer.value.term.sum &&
        transfer.to.pointer.value.term.constant + transfer.from.pointer.value.term.constant > 0)
        call->state->engine->ownership_changes++;
    Value bytes = call_argument(call, ARG_HEIGHT).is_present ? (Value){0} : width;
    Value to = transfer.to.pointer.value;
    const Region *source = value_region(transfer.from.pointer.value);
    if (is_misused && to.kind == VALUE_POINTER && to.region->kind == REGION_LOCAL) {
        memory_scramble_numbers(call->state, to);
    } else if (call_is(call, API_MEMSET)) {
        transfer_fill(call->state, to, call_argument(call, ARG_VALUE).value, bytes);
    } else if (source && source->global && source->space != SPACE_HOST) {
        /* Any kernel may have changed a variable of the device's. */
        transfer_fill(call->state, to, value_integer(1), bytes);
    } else {
        transfer_contents(call->state, to, transfer.from.pointer.value, bytes);
    }
}

static Argument list_item(const Call *call, ApiRole role, int64_t index) {
    Value place = value_at(call_argument(call, role).value, index * POINTER_BYTES);
    return argument_of(memory_load(call->state, place, POINTER_BYTES, role != ARG_BYTES_LIST));
}

static void move_batch(Call *call) {
    int64_t count = value_constant_or(call->state, call_argument(call, ARG_COUNT).value, -1);
    for (int64_t i = 0; i < MIN(count, MAX_BATCH_ITEMS); i++) {
        Argument bytes = list_item(call, ARG_BYTES_LIST, i);
        move_bytes((Transfer){call,
                              {.pointer = list_item(call, ARG_DST_LIST, i), .extent = bytes.value},
                              {.pointer = list_item(call, ARG_SRC_LIST, i), .extent = bytes.value},
                              bytes,
                              call_argument_at(call, -1)},
                   bytes.value);
    }
    if (count < 0 || count > MAX_BATCH_ITEMS) {
        memory_forget_data(call->state, call_argument(call, ARG_DST_LIST).value);
        streams_wait_for(call->state, call_argument(call, ARG_STREAM).value);
    }
}

void transfer_model(Call *call) {
    if (call_argument(call, ARG_DST_LIST).is_present) {
        move_batch(call);
        return;
    }
    Value width = allocation_bytes(call);
    move_bytes((Transfer){call, describe_end(call, &DESTINATION, width), describe_end(call, &SOURCE, width),
                          call_argument(call, ARG_BYTES), call_argument(call, ARG_KIND)},
               width);
    /* Of a list of boxes, the first was followed. */
    if (call_argument(call, ARG_COUNT).is_present)
        memory_forget_data(call->state, call_value(call, api_locate(call->api, ARG_DST).position));
}
