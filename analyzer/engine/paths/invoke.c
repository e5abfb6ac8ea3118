#include "analyzer/engine/paths/invoke.h"

#include "analyzer/engine/events/events.h"
#include "analyzer/engine/paths/budget.h"
#include "analyzer/engine/paths/outcomes.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/merge.h"
#include "analyzer/engine/state/presume.h"

enum { MAX_BASE_DEPTH = 16 };

static bool overrides(const IrFunction *candidate, const IrFunction *method) {
    for (uint32_t i = 0; i < candidate->override_count; i++)
        if (candidate->overrides[i] == method->usr)
            return true;
    return candidate->usr == method->usr || (candidate->kind == IR_DESTRUCTOR && method->kind == IR_DESTRUCTOR);
}

static const IrFunction *find_overrider(const IrType *type, const IrFunction *method, int depth) {
    for (uint32_t i = 0; i < type->method_count; i++)
        if (overrides(type->methods[i], method))
            return type->methods[i];
    for (uint32_t i = 0; depth < MAX_BASE_DEPTH && i < type->field_count; i++) {
        const IrField *base = &type->fields[i];
        const IrFunction *found =
            !base->name && base->type && !base->offset ? find_overrider(base->type, method, depth + 1) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* The method that a virtual call on `object` runs, or NULL if that is not known. */
static const IrFunction *invoke_dispatch(const State *state, const IrFunction *method, Value object) {
    const Engine *engine = state->engine;
    const IrType *type = object.kind == VALUE_POINTER && term_is(object.term, 0)
                             ? state_traits(state, object.region).dynamic_type
                             : NULL;
    const IrFunction *found = type ? find_overrider(type, method, 0) : NULL;
    if (!found && !g_hash_table_contains(engine->graph.overriders, method->usr))
        found = method;
    return found ? ir_resolve_function(engine->graph.program, found) : NULL;
}

static bool runs_body(Call *call) {
    Engine *engine = call->state->engine;
    if (!call->callee || call->callee->is_kernel || call->instruction->opcode == IR_LAUNCH)
        return false;
    call->api = function_api(&engine->graph, call->callee, call->count);
    if (function_meaning(&engine->graph, call->callee) > MEANS_NAMESPACE)
        return false;
    FunctionInfo *info = call->api ? NULL : function_info(&engine->graph, call->callee);
    return info && budget_admits(call, info);
}

static void stand_in(Call *call) {
    call->state->engine->stand_in(call);
    call->ends_path = call->ends_path || (call->callee && call->callee->is_noreturn);
    const IrType *type = call->callee ? call->callee->result_type : call->instruction->type;
    if (call->result.kind == VALUE_UNDEFINED && !(type && type->kind == IR_TYPE_VOID))
        call->result = unknown_value(call->state->engine, type);
}

static void resume(State *state, uint32_t temp_count, Value *result) {
    *result = state->result;
    state->result = (Value){0};
    state_resize_temps(state, temp_count);
}

/* What the model is working on must not look lost while the user's code runs. */
static void hold_values(State *state, const Value *values, uint32_t count) {
    state_resize_temps(state, state->temp_count + count);
    for (uint32_t i = 0; i < count; i++)
        state->temps[state->temp_count - count + i] = values[i];
}

static void run_joined(Call *call, const Call *outer) {
    Engine *engine = call->state->engine;
    const Context *context = context_enter(engine, engine->lockstep->site, call->callee);
    State *runner = state_fork(call->state);
    hold_values(runner, outer->arguments, outer->count);
    hold_values(runner, call->arguments, call->count);
    interpret_enter(runner, context, call->arguments, call->count, call->result_address);
    g_autoptr(GPtrArray) states = g_ptr_array_new();
    g_ptr_array_add(states, runner);
    Lockstep *modelled = engine->modelled;
    uint32_t open_tries = engine->open_tries;
    guint first_thrown = engine->thrown->len;
    engine->modelled = engine->lockstep;
    engine->open_tries = 0;
    interpret(engine, context, states);
    engine->modelled = modelled;
    engine->open_tries = open_tries;
    while (engine->thrown->len > first_thrown)
        state_free(g_ptr_array_steal_index(engine->thrown, engine->thrown->len - 1));
    State *joined = states_collapse(states);
    call->ends_path = !joined;
    if (joined) {
        resume(joined, call->state->temp_count, &call->result);
        state_become(call->state, joined);
    }
}

Value invoke_from(Call *outer, const IrFunction *function, const Value *arguments, uint32_t count,
                  Value result_address) {
    Call call = {.state = outer->state,
                 .instruction = outer->instruction,
                 .callee = ir_resolve_function(outer->state->engine->graph.program, function),
                 .arguments = arguments,
                 .count = count,
                 .result_address = result_address};
    if (outer->ends_path)
        return call.result;
    if (runs_body(&call))
        run_joined(&call, outer);
    else
        stand_in(&call);
    outer->ends_path = call.ends_path;
    return call.result;
}

static Call prepare(const Frame *frame, const IrInstruction *instruction, State *state, Value *arguments) {
    for (uint32_t i = 0; i < instruction->argument_count; i++) {
        const IrOperand *operand = &instruction->arguments[i];
        arguments[i] = frame_operand(frame, state, operand);
        if (operand->kind == IR_INTEGER && !operand->integer && type_is_address(operand->type))
            arguments[i] = value_derived(
                frame->engine, arguments[i],
                (Derivation){.is_null_argument = true,
                             .decisions = state->decisions,
                             .left_out_at =
                                 operand->is_default ? (Site){&instruction->location, frame->context} : (Site){0}});
    }
    Value target = frame_operand(frame, state, &instruction->a);
    Call call = {.state = state,
                 .instruction = instruction,
                 .callee = target.kind == VALUE_FUNCTION && instruction->opcode != IR_OPAQUE ? target.function : NULL,
                 .arguments = arguments,
                 .operands = instruction->argument_count ? instruction->arguments : &instruction->a,
                 .count = instruction->argument_count,
                 .result_address = frame_operand(frame, state, &instruction->b)};
    if (call.callee && instruction->flags & IR_VIRTUAL && call.count)
        call.callee = invoke_dispatch(state, call.callee, arguments[0]);
    return call;
}

/* `entered` and `callees` are parallel. Runs each callee once, for all the paths that call it. */
static void run_callees(const Frame *frame, const IrInstruction *instruction, GPtrArray *entered, GPtrArray *callees,
                        GPtrArray *states) {
    Engine *engine = frame->engine;
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    uint32_t opens_try = instruction->flags & IR_IN_TRY ? 1 : 0;
    engine->open_tries += opens_try;
    while (entered->len) {
        const Context *context = g_ptr_array_index(callees, 0);
        for (guint i = 0; i < entered->len;) {
            if (g_ptr_array_index(callees, i) != context) {
                i++;
                continue;
            }
            g_ptr_array_add(group, g_ptr_array_steal_index(entered, i));
            g_ptr_array_remove_index(callees, i);
        }
        interpret(engine, context, group);
        for (guint i = 0; i < group->len; i++) {
            State *state = g_ptr_array_index(group, i);
            Value result;
            status_returned(state, instruction, context);
            resume(state, state->temp_count, &result);
            frame_set_result(frame, state, instruction, result);
            g_ptr_array_add(states, state);
        }
        g_ptr_array_set_size(group, 0);
    }
    engine->open_tries -= opens_try;
}

/* The project's own code without a body may throw, or else a handler around it would never be read. Once is enough. */
static bool opens_handler(const Frame *frame, const Call *call) {
    const IrInstruction *at = call->instruction;
    return at->flags & IR_IN_TRY && at->unwind != IR_NO_BLOCK && !frame->first_roots[at->unwind] && !call->api &&
           at->opcode == IR_CALL && !(call->callee && (call->callee->is_nothrow || call->callee->is_library));
}

void invoke(const Frame *frame, const IrInstruction *instruction, GPtrArray *states) {
    Engine *engine = frame->engine;
    g_autofree Value *arguments = g_new(Value, instruction->argument_count + 1);
    g_autoptr(GPtrArray) all = g_ptr_array_copy(states, NULL, NULL);
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    g_autoptr(GPtrArray) entered = g_ptr_array_new();
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    g_ptr_array_set_size(states, 0);
    Lockstep lockstep;
    Site site = {&instruction->location, frame->context};
    Lockstep *previous = lockstep_begin(engine, &lockstep, site, all);
    for (guint i = 0; i < all->len; i++) {
        Call call = prepare(frame, instruction, lockstep_select(&lockstep, i), arguments);
        if (runs_body(&call)) {
            if (call.state->process.work)
                raise_entry(&call);
            const Context *context = context_enter(engine, site, call.callee);
            interpret_enter(call.state, context, arguments, call.count, call.result_address);
            g_ptr_array_add(entered, call.state);
            g_ptr_array_add(callees, (gpointer)context);
        } else {
            stand_in(&call);
            if (opens_handler(frame, &call))
                g_ptr_array_add(engine->thrown, state_fork(call.state));
            presume(call.state, call.result, spaces_of_result(engine->spaces, instruction));
            frame_set_result(frame, call.state, instruction, call.result);
            g_ptr_array_add(call.ends_path ? ended : states, call.state);
        }
    }
    lockstep_end(engine, previous);
    states_clear(ended);
    run_callees(frame, instruction, entered, callees, states);
}
