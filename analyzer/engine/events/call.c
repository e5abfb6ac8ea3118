#include "analyzer/engine/events/call.h"

#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

static const IrOperand UNWRITTEN = {0};

Argument argument_of(Value value) {
    return (Argument){true, value, &UNWRITTEN};
}

Argument call_argument_at(const Call *call, int position) {
    if (position < 0 || (uint32_t)position >= call->count)
        return (Argument){false, value_integer(0), &UNWRITTEN};
    return (Argument){true, call->arguments[position], call->operands ? &call->operands[position] : &UNWRITTEN};
}

static bool is_handle_or_pointer(ApiRole role) {
    return (role >= ARG_POINTER && role <= ARG_SYMBOL) || role == ARG_DST_ARRAY || role == ARG_SRC_ARRAY ||
           role == ARG_STREAM || role == ARG_EVENT || role == ARG_ATTRIBUTE_LIST || role == ARG_KERNEL_ARGUMENTS;
}

Value call_field(const Call *call, Value record, const ApiField *field, ApiRole role) {
    Value address = value_at(record, field->offset);
    bool is_place = role == ARG_OUT_POINTER || role == ARG_OUT_PITCH || field->size > POINTER_BYTES;
    return is_place ? address : memory_load(call->state, address, field->size, is_handle_or_pointer(role));
}

Argument call_stream(const Call *call, Argument stream) {
    bool is_per_thread =
        call->instruction->flags & IR_PER_THREAD_STREAM || (call->api && api_symbol_is_per_thread(call->callee->name));
    if (is_per_thread && value_is_null(stream.value))
        stream.value = value_integer(STREAM_PER_THREAD);
    return stream;
}

Argument call_argument(const Call *call, ApiRole role) {
    ApiPlace place = call->api ? api_locate(call->api, role) : (ApiPlace){.position = -1};
    Argument argument = call_argument_at(call, place.position);
    if (argument.is_present && place.field)
        argument = argument_of(call_field(call, argument.value, place.field, role));
    return role == ARG_STREAM && !call_is(call, API_DESTROY_STREAM) ? call_stream(call, argument) : argument;
}

Value call_value(const Call *call, uint32_t position) {
    return position < call->count ? call->arguments[position] : unknown_value(call->state->engine, NULL);
}

static const IrType *passed_type(const Call *call, uint32_t position) {
    if (call->operands && position < call->count && call->operands[position].type)
        return call->operands[position].type;
    return call->callee && position < call->callee->parameter_count ? call->callee->locals[position].type : NULL;
}

const IrType *call_type(const Call *call, uint32_t position) {
    const IrType *type = passed_type(call, position);
    return type && type->kind == IR_TYPE_REFERENCE ? type->element : type;
}

Value call_scalar(const Call *call, uint32_t position) {
    const IrType *type = call_type(call, position);
    Value value = call_value(call, position);
    bool is_itself = type == passed_type(call, position) || !type || type->kind == IR_TYPE_ARRAY ||
                     type->kind == IR_TYPE_FUNCTION || value.kind == VALUE_FUNCTION;
    return is_itself ? value : memory_load_typed(call->state, value, type);
}

const char *call_name(const Call *call) {
    return call->callee ? call->callee->name : "the launch";
}

void call_return_pointer(Call *call, Value pointer) {
    if (call->result_address.kind == VALUE_POINTER)
        memory_store(call->state, call->result_address, POINTER_BYTES, pointer);
    else
        call->result = pointer;
}
