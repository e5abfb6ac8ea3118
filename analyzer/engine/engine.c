/* Chooses the roots. First main; then each function with code that matters and has not run yet, callers before callees
 * and with unknown arguments; and last the lives of objects. */
#include "analyzer/engine/engine.h"

#include "analyzer/engine/events/events.h"
#include "analyzer/engine/lives.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/roots.h"
#include "analyzer/engine/state/inputs.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/presume.h"

static void initialize_globals(Root *root) {
    Engine *engine = root->engine;
    const IrProgram *program = engine->graph.program;
    for (guint u = 0; u < program->units->len; u++) {
        const IrUnit *unit = g_ptr_array_index(program->units, u);
        for (uint32_t g = 0; g < unit->global_count; g++) {
            const IrGlobal *global = unit->globals[g];
            const FunctionInfo *info = global->initializer ? function_info(&engine->graph, global->initializer) : NULL;
            if (info && !progress_of(engine, info)->root && ir_resolve_global(program, global) == global &&
                info->function->block_count <= FLOW_MAX_BLOCKS)
                root_run(root, root->states, info->function, NULL, 0, (Value){0});
        }
    }
}

/* A branch that the callers skip may be meant for other kinds of memory than they pass, so their spaces count only
 * where the function has not run at all. */
static Value *root_arguments(Root *root, const FunctionInfo *info) {
    Engine *engine = root->engine;
    const IrFunction *function = info->function;
    Value *arguments = arena_alloc(&engine->arena, function->parameter_count * sizeof(Value));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        arguments[i] = unknown_value(engine, function->locals[i].type);
        input_mark(engine, arguments[i], function->locals[i].type, function->locals[i].name);
        if (!progress_of(engine, info)->root && function->locals[i].type->kind == IR_TYPE_POINTER)
            presume(g_ptr_array_index(root->states, 0), arguments[i], spaces_of_parameter(engine->spaces, function, i));
    }
    return arguments;
}

static void analyze_root(Engine *engine, const FunctionInfo *info) {
    const IrFunction *function = info->function;
    progress_of(engine, info)->was_root = true;
    if (function->block_count > FLOW_MAX_BLOCKS) {
        g_array_append_vals(engine->gaps, &(EngineGap){function, "it has too many branches; split it"}, 1);
        return;
    }
    Root root;
    root_begin(&root, engine, function == engine->graph.program->main ? ROOT_MAIN : ROOT_FUNCTION, function);
    if (engine->root_kind == ROOT_MAIN)
        initialize_globals(&root);
    else
        ((State *)root.states->pdata[0])->retraces_main = info->is_reached_from_main;
    Value *arguments = root_arguments(&root, info);
    if (function->kind >= IR_CONSTRUCTOR && function->kind <= IR_MOVE_CONSTRUCTOR && arguments[0].kind == VALUE_POINTER)
        memory_reset(root.states->pdata[0], arguments[0].region, (Value){0});
    root_run(&root, root.states, function, arguments, function->parameter_count, root_new_object(&root));
    for (guint i = 0; engine->root_kind == ROOT_FUNCTION && i < root.states->len; i++)
        raise_root_return(&(RootReturn){root.states->pdata[i], function});
    root_end(&root);
}

static GPtrArray *host_functions(const Engine *engine, const GPtrArray *units) {
    GPtrArray *functions = g_ptr_array_new();
    for (guint u = 0; u < units->len; u++) {
        const IrUnit *unit = g_ptr_array_index(units, u);
        for (uint32_t f = 0; f < unit->function_count; f++) {
            const IrFunction *function = unit->functions[f];
            FunctionInfo *info = function->block_count ? function_info(&engine->graph, function) : NULL;
            if (info && (info->function == function || units != engine->graph.program->units) && !function->is_kernel &&
                !function->is_device_only)
                g_ptr_array_add(functions, info);
        }
    }
    return functions;
}

/* Messages and the way out after a failure do not count. */
static bool may_matter(const Engine *engine, const IrInstruction *at) {
    if (at->flags & (IR_IMPLICIT | IR_IN_ASSERT))
        return false;
    if (at->opcode != IR_CALL)
        return at->opcode == IR_LAUNCH || at->opcode == IR_DELETE ||
               ((at->opcode == IR_LOAD || at->opcode == IR_STORE) && at->a.kind == IR_TEMP && !at->a.record);
    const ApiFunction *api =
        at->a.kind == IR_FUNCTION ? function_api(&engine->graph, at->a.function, at->argument_count) : NULL;
    if (api)
        return api->family == API_LIBC ? api->action != API_OTHER || api_position(api, ARG_BYTES) >= 0
                                       : !(api->flags & API_NO_STATUS);
    return at->a.kind == IR_FUNCTION && function_info(&engine->graph, at->a.function);
}

static bool has_code_left(const Engine *engine, const FunctionInfo *info) {
    const uint32_t *first_roots = progress_of(engine, info)->first_roots;
    FOR_EACH_INSTRUCTION (at, info->function)
        if (!first_roots || (!first_roots[block - info->function->blocks] && block->exit != IR_UNREACHABLE &&
                             block->exit != IR_THROW && may_matter(engine, at)))
            return true;
    return false;
}

static bool gets_cuda_pointer(const Engine *engine, const IrFunction *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Holding *holding = spaces_of_parameter(engine->spaces, function, i);
        if (holding && holding->has_resource)
            return true;
    }
    return false;
}

static bool needs_analysis(const Engine *engine, const Touches *touches, const FunctionInfo *info) {
    const Progress *progress = progress_of(engine, info);
    if (progress->was_root || info->function->is_implicit)
        return false;
    bool touches_memory = touches->of_function[info->index].loads_cuda_pointer ||
                          (!progress->root && gets_cuda_pointer(engine, info->function));
    return (info->effects & EFFECT_CUDA ||
            (touches_memory && !spaces_is_device_code(engine->spaces, info->function))) &&
           has_code_left(engine, info);
}

/* Callers may reach their callees with more knowledge. A cycle is broken anywhere. */
static void list_after_callers(FunctionInfo *info, bool *is_listed, GPtrArray *order) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GArray) next_callers = g_array_new(false, true, sizeof(guint));
    for (FunctionInfo *next = info; next || waiting->len;) {
        if (next && !is_listed[next->index]) {
            is_listed[next->index] = true;
            g_ptr_array_add(waiting, next);
            g_array_set_size(next_callers, waiting->len);
        }
        if (!waiting->len)
            return;
        const FunctionInfo *top = waiting->pdata[waiting->len - 1];
        guint *position = &g_array_index(next_callers, guint, waiting->len - 1);
        next = *position < top->callers->len ? top->callers->pdata[(*position)++] : NULL;
        if (!next) {
            g_ptr_array_add(order, g_ptr_array_steal_index(waiting, waiting->len - 1));
            g_array_set_size(next_callers, waiting->len);
        }
    }
}

static void analyze_the_rest(Engine *engine, const Touches *touches, const GPtrArray *own) {
    guint count = g_hash_table_size(engine->graph.functions);
    g_autofree bool *is_listed = g_new0(bool, count + 1), *is_own = g_new0(bool, count + 1);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        is_own[((const FunctionInfo *)own->pdata[i])->index] = true;
        list_after_callers(own->pdata[i], is_listed, order);
    }
    for (guint i = 0; i < order->len; i++) {
        const FunctionInfo *info = order->pdata[i];
        if (is_own[info->index] && needs_analysis(engine, touches, info))
            analyze_root(engine, info);
    }
}

static GPtrArray *analyze_all(Engine *engine) {
    const IrProgram *program = engine->graph.program;
    g_autoptr(GPtrArray) all = host_functions(engine, program->units);
    g_autoptr(GPtrArray) own = host_functions(engine, program->own_units);
    Touches touches;
    touches_find(&touches, engine, all);
    const FunctionInfo *main = program->main ? function_info(&engine->graph, program->main) : NULL;
    if (main && engine->graph.effects & EFFECT_CUDA)
        analyze_root(engine, main);
    analyze_the_rest(engine, &touches, own);
    lives_run(engine, &touches, own, all);
    touches_clear(&touches);
    GPtrArray *ran = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        const FunctionInfo *info = own->pdata[i];
        if (progress_of(engine, info)->root && !info->function->is_implicit)
            g_ptr_array_add(ran, (void *)info->function);
        raise_definition(&(Definition){engine, own->pdata[i]});
    }
    return ran;
}

EngineResult engine_analyze(const IrProgram *program, const EngineSettings *settings) {
    Engine engine = {.spaces = settings->spaces,
                     .traced = settings->traced,
                     .budget_factor = MAX(settings->budget_factor, 1),
                     .stand_in = models_stand_in,
                     .checks = settings->checks,
                     .kinds_run = g_hash_table_new(NULL, NULL),
                     .gaps = g_array_new(FALSE, FALSE, sizeof(EngineGap))};
    call_graph_init(&engine.graph, program, settings->config);
    guint count = g_hash_table_size(engine.graph.functions);
    engine.progress = g_new0(Progress, count + 1);
    claims_init(&engine);
    events_begin(&engine);
    GPtrArray *ran = analyze_all(&engine);
    events_end(&engine);
    claims_finish(&engine);
    for (guint i = 0; i < count; i++)
        g_free(engine.progress[i].first_roots);
    g_free(engine.progress);
    g_hash_table_unref(engine.kinds_run);
    call_graph_clear(&engine.graph);
    return (EngineResult){engine.findings, engine.gaps, ran};
}
