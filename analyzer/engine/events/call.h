/* One path's view of a call to code that the engine models rather than runs. */
#ifndef ANALYZER_ENGINE_EVENTS_CALL_H
#define ANALYZER_ENGINE_EVENTS_CALL_H

#include "analyzer/engine/state/run.h"

typedef struct Call {
    State *state;
    const IrInstruction *instruction;
    const IrFunction *callee; /* NULL when it is not known, and for an instruction that is no call */
    const ApiFunction *api;   /* may be NULL */
    const Value *arguments;
    const IrOperand *operands; /* NULL when a library makes the call */
    uint32_t count;
    Value result_address;
    Value result; /* a model leaves it undefined if it knows nothing */
    bool ends_path;
} Call;

/* An argument as the checks see it. */
typedef struct {
    bool is_present;
    Value value;
    const IrOperand *operand; /* never NULL; empty when a library makes the call */
} Argument;

Argument call_argument_at(const Call *call, int position);
/* A parameter, or a field of the struct that one carries. For a field that is written or is a dim3, its address. */
Argument call_argument(const Call *call, ApiRole role);
Value call_field(const Call *call, Value record, const ApiField *field, ApiRole role);
/* The stream that the call means by this argument. */
Argument call_stream(const Call *call, Argument stream);
/* Unknown if there is no such argument. */
Value call_value(const Call *call, uint32_t position);
/* The type of an argument, with a reference taken off; may be NULL. */
const IrType *call_type(const Call *call, uint32_t position);
/* A scalar argument, whether it is passed by value or by reference. */
Value call_scalar(const Call *call, uint32_t position);
const char *call_name(const Call *call);
/* Gives a pointer as the result, or inside it when the result is an iterator or the like. */
void call_return_pointer(Call *call, Value pointer);

/* The object that a method is called on. */
static inline Value call_self(const Call *call) {
    return call_value(call, 0);
}

/* The type that a pointer argument points to as the user wrote it; may be NULL. */
static inline const IrType *argument_element(Argument pointer) {
    const IrType *type = pointer.operand->written_type ? pointer.operand->written_type : pointer.operand->type;
    return type && (type_is_address(type) || type->kind == IR_TYPE_ARRAY) ? type->element : NULL;
}

/* A value that no operand stands for. */
Argument argument_of(Value value);

static inline bool call_is(const Call *call, ApiAction action) {
    return call->api && call->api->action == action;
}

/* It does nothing that the rules follow, beyond what its parameters' roles say. */
static inline bool call_is_plain(const Call *call) {
    return call->api && api_is_bookkeeping(call->api);
}

static inline bool call_has(const Call *call, ApiFlag flag) {
    return call->api && call->api->flags & flag;
}

#endif
