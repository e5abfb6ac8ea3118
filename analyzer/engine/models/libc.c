/* The C library's functions, by their rows in the API table. */
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

#include <string.h>

/* Work may be pending on any part of the range. */
static void touch_range(Call *call, Argument start, Value bytes, bool writes) {
    State *state = call->state;
    host_touch(state, start, writes, call->api->name);
    for (const Work *work = state->process.work; work && bytes.kind == VALUE_NUMBER; work = work->next) {
        Term distance = term_subtract(&state->engine->terms, work->start.term, start.value.term);
        Value size = state_traits(state, work->start.region).size;
        bool is_whole = term_is(start.value.term, 0) && size.kind == VALUE_NUMBER && term_equal(size.term, bytes.term);
        bool is_within = facts_decide(state, IR_GREATER, distance) == TRUTH_YES &&
                         facts_compare(state, distance, IR_LESS, bytes.term) == TRUTH_YES;
        if (work->start.region == value_region(start.value) && (is_whole || is_within))
            host_touch(state, (Argument){true, work->start, start.operand}, writes, call->api->name);
    }
}

static void read_format(Call *call, uint32_t position) {
    const Region *format = value_region(call_value(call, position));
    uint32_t next = position + 1;
    for (const char *at = format && format->kind == REGION_LITERAL ? format->name : ""; (at = strchr(at, '%')) && at[1];
         at++) {
        size_t modifiers = strspn(++at, "-+ #0123456789.*hlLzjt'");
        for (; modifiers; modifiers--)
            next += *at++ == '*';
        if (*at == 's')
            host_touch(call->state, call_argument_at(call, (int)next), false, call->api->name);
        if (!*at)
            break;
        next += *at != '%' && *at != 'm';
    }
    for (uint32_t i = position + 1; i < call->count && !(call->instruction->flags & IR_IN_ASSERT); i++)
        if (call->arguments[i].kind == VALUE_NUMBER)
            status_mark_seen(call->state->engine, call->arguments[i].term);
}

static void write_unknown(Call *call, Argument target, Value bytes) {
    const IrType *element = argument_element(target);
    touch_range(call, target, bytes, true);
    transfer_fill(call->state, target.value, value_integer(1), bytes);
    if (element && element->size > 1 && !value_is_constant(bytes))
        memory_scramble(call->state, target.value, element->size);
}

static void scan_into_arguments(Call *call, uint32_t first) {
    for (uint32_t i = first; i < call->count; i++) {
        Argument target = call_argument_at(call, (int)i);
        const IrType *element = argument_element(target);
        write_unknown(call, target, element && element->size > 1 ? value_integer(element->size) : (Value){0});
    }
}

static void use_arguments(Call *call, Value bytes) {
    uint32_t count = MIN(call->count, (uint32_t)api_parameter_count(call->api));
    for (uint32_t i = 0; i < count; i++) {
        Argument argument = call_argument_at(call, (int)i);
        switch (call->api->parameters[i].role) {
        case ARG_HOST_READ: touch_range(call, argument, bytes, false); break;
        case ARG_HOST_WRITE: write_unknown(call, argument, bytes); break;
        case ARG_FORMAT: read_format(call, i); break;
        case ARG_SCAN_FORMAT: scan_into_arguments(call, i + 1); break;
        case ARG_WORD:
        case ARG_OUT: unseen_pass_to_library(call, i); break;
        default: break;
        }
    }
}

static bool moves_bytes(Call *call, Value bytes) {
    const char *name = call->api->name;
    Argument to = call_argument(call, ARG_HOST_WRITE);
    Argument from = call_argument(call, ARG_HOST_READ);
    if (!IS_ANY_OF(name, "memcpy", "memmove", "bcopy", "memset", "bzero", "explicit_bzero"))
        return false;
    touch_range(call, from, bytes, false);
    touch_range(call, to, bytes, true);
    if (from.is_present)
        transfer_contents(call->state, to.value, from.value, bytes);
    else
        transfer_fill(call->state, to.value, call_argument(call, ARG_VALUE).value, bytes);
    call->result = to.value;
    return true;
}

static bool stays_the_same(Value text) {
    const Region *region = value_region(text);
    return region && (region->kind == REGION_LITERAL || region->kind == REGION_UNKNOWN);
}

/* Asking twice about the same option gives the same answer, so both tests go the same way. */
static void answer_consistently(Call *call) {
    Engine *engine = call->state->engine;
    if (!call->count || !call_has(call, API_PURE))
        return;
    Value first = call->arguments[0], last = call->arguments[call->count - 1];
    if (!stays_the_same(first) || !stays_the_same(last))
        return;
    Symbol *answer = symbol_derive(&engine->terms, SYMBOL_OPAQUE, -1 - (int)(call->api - api_at(0)),
                                   value_term(call->state, first), value_term(call->state, last));
    call->result = type_is_address(call->callee->result_type) ? value_pointer(region_at_symbol(engine, answer))
                                                              : value_number(term_of_symbol(&engine->terms, answer));
}

bool libc_model(Call *call) {
    if (!call->api)
        return false;
    Value bytes = allocation_bytes(call);
    switch (call->api->action) {
    case API_ALLOCATE: allocation_make(call); break;
    case API_FREE: allocation_free(call); break;
    case API_REALLOCATE: allocation_reallocate(call); break;
    default:
        if (!value_is_null(bytes) && !moves_bytes(call, bytes)) {
            use_arguments(call, bytes);
            answer_consistently(call);
        }
    }
    return true;
}
