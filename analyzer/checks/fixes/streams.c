#include "analyzer/checks/fixes/streams.h"

#include "analyzer/checks/fixes/fixes.h"
#include "analyzer/engine/state/memory.h"

int stream_position(const Call *call) {
    if (call->instruction->opcode == IR_LAUNCH)
        return IR_LAUNCH_STREAM;
    for (uint32_t i = 0; i < call->count; i++)
        if (type_is_stream(call_type(call, i)))
            return (int)i;
    return -1;
}

const IrLocal *only_stream_variable(const Engine *engine, const IrFunction *function) {
    const IrLocal *found = NULL;
    for (const IrLocal *local = function->locals; local < function->locals + function->local_count; local++) {
        bool is_wrapper = type_meaning(&engine->graph, local->type) == MEANS_STREAM;
        if (!local->name || !(type_is_stream(local->type) || is_wrapper))
            continue;
        if (found)
            return NULL;
        found = local;
    }
    return found;
}

Region *stream_in_variable(State *state, const Context *context, const IrLocal *variable) {
    Region *slot = region_of_local(state->engine, context, (uint32_t)(variable - context->function->locals));
    return value_region(memory_load(state, value_pointer(slot), POINTER_BYTES, true));
}

static bool is_hidden(const IrFunction *function, const IrLocal *variable) {
    for (const IrLocal *other = function->locals; other < function->locals + function->local_count; other++)
        if (other != variable && other->name == variable->name)
            return true;
    return false;
}

static bool is_in_scope(Engine *engine, const IrLocal *variable, bool is_parameter, const IrLocation *use) {
    const IrLocation *declared = &variable->location;
    if (declared->file != use->file || !declared->end || declared->end > use->begin ||
        !fix_is_compiled_with(engine, use, declared))
        return false;
    g_autofree char *between = fix_source_text(engine, use->file, declared->end, use->begin);
    int depth = 0, parentheses = is_parameter;
    for (const char *at = between; at && *at && depth >= 0 && parentheses >= 0; at++) {
        depth += (*at == '{') - (*at == '}');
        parentheses += (*at == '(') - (*at == ')');
    }
    return between && depth >= 0 && parentheses >= 0;
}

void fix_pass_stream(Finding *finding, const Call *call, const Region *meant) {
    Engine *engine = call->state->engine;
    const Context *context = current_site(call->state).context;
    const IrLocal *stream = only_stream_variable(engine, context->function);
    const IrLocation *location = &call->instruction->location;
    int position = stream_position(call);
    const Region *held = stream ? stream_in_variable(call->state, context, stream) : NULL;
    if (!held || (meant ? held != meant : !held->is_current_stream) || position < 1 || !call->operands ||
        !call->operands[position].is_default || is_hidden(context->function, stream))
        return;
    finding_set_help(finding, "pass '%s' to it", stream->name);
    bool lacks_shared = call->instruction->opcode == IR_LAUNCH && call->operands[IR_LAUNCH_SHARED_BYTES].is_default;
    const IrOperand *last = &call->operands[lacks_shared ? IR_LAUNCH_BLOCK : position - 1];
    if (last->is_default || !last->end ||
        !is_in_scope(engine, stream, stream < context->function->locals + context->function->parameter_count, location))
        return;
    /* The text must go on as the call does: a macro may stand for more than the argument. */
    g_autofree char *rest = fix_source_text(engine, location->file, last->end, last->end + 1);
    g_autofree char *text = g_strconcat(lacks_shared ? ", 0, " : ", ", stream->name, NULL);
    if (rest && *rest == (call->instruction->opcode == IR_LAUNCH ? '>' : ')'))
        fix_replace(finding, location->file, last->end, last->end, text);
}
