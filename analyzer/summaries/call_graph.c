#include "analyzer/summaries/call_graph.h"

#include <string.h>

enum { LOOP_WEIGHT = 3, MAX_WEIGHT = 1 << 30, MAX_TYPE_DEPTH = 3, MAX_WEIGHED_DEPTH = 200 };

FunctionInfo *function_info(const CallGraph *graph, const IrFunction *function) {
    return g_hash_table_lookup(graph->functions, ir_resolve_function(graph->program, function));
}

bool function_is_entry_point(const FunctionInfo *info) {
    return !info->is_reached_from_main &&
           (info->is_called_indirectly || (info->function->is_public && !info->callers->len));
}

static void add_callee(const CallGraph *graph, FunctionInfo *info, const IrFunction *function) {
    FunctionInfo *callee = function_info(graph, function);
    if (callee && !function->is_kernel && callee != info) {
        g_ptr_array_add(info->callees, callee);
        g_ptr_array_add(callee->callers, info);
    }
}

/* A library template may run the methods of the types that it is given. */
static void add_methods(const CallGraph *graph, FunctionInfo *info, const IrType *type, int depth) {
    type = type_target(type);
    if (!type || type->kind != IR_TYPE_RECORD || depth > MAX_TYPE_DEPTH)
        return;
    for (uint32_t i = 0; i < type->method_count; i++)
        add_callee(graph, info, type->methods[i]);
    for (uint32_t i = 0; type->is_library && i < type->argument_count; i++)
        add_methods(graph, info, type->arguments[i], depth + 1);
}

static unsigned effects_of_api(const ApiFunction *api) {
    switch (api->action) {
    case API_GET_LAST_ERROR:
    case API_PEEK_LAST_ERROR: return EFFECT_CUDA | EFFECT_LAST_ERROR;
    case API_SET_DEVICE:
    case API_SET_CONTEXT: return EFFECT_CUDA | EFFECT_SELECTS_DEVICE;
    case API_LAUNCH: return EFFECT_CUDA | EFFECT_LAUNCHES;
    case API_CREATE_STREAM:
        return EFFECT_CUDA |
               (api_position(api, ARG_FLAGS) < 0 ? EFFECT_MAKES_BLOCKING_STREAM : EFFECT_MAKES_OTHER_STREAM);
    case API_REGISTER: return EFFECT_CUDA | EFFECT_REGISTERS;
    case API_SET_FUNCTION_ATTRIBUTE: return EFFECT_CUDA | EFFECT_RAISES_SHARED_LIMIT;
    case API_ENABLE_PEER: return EFFECT_CUDA | EFFECT_ENABLES_PEER;
    case API_SET_HANDLE_STREAM: return EFFECT_CUDA | EFFECT_SETS_HANDLE_STREAM;
    default:
        return (api->family == API_LIBC ? 0 : EFFECT_CUDA) | (api_orders(api) ? EFFECT_ORDERS : 0) |
               (api->flags & API_RELEASE || api->action == API_FREE || api->action == API_UNREGISTER ? EFFECT_RELEASES
                                                                                                     : 0);
    }
}

static void scan_external_call(const CallGraph *graph, FunctionInfo *info, const IrInstruction *call) {
    const IrFunction *callee = call->a.function;
    ApiFamily family = API_LIBC;
    const ApiFunction *api = function_api(graph, callee, call->argument_count);
    int attribute = api && api->action == API_SET_FUNCTION_ATTRIBUTE ? api_position(api, ARG_ATTRIBUTE) : -1;
    const IrOperand *id =
        attribute >= 0 && (uint32_t)attribute < call->argument_count ? &call->arguments[attribute] : NULL;
    if (id && id->kind == IR_INTEGER && api_function_attribute(api->family, id->integer) == ATTRIBUTE_SHARED_MODE)
        info->effects |= EFFECT_SETS_SHARED_MODE;
    if (callee->is_library && (g_str_has_suffix(callee->name, "unlock") || g_str_has_suffix(callee->name, "close")))
        info->effects |= EFFECT_RELEASES;
    if (api && api_handle_made_by(api) && api_handle_made_by(api)->is_bound_to_device)
        info->effects |= EFFECT_MAKES_HANDLE;
    if (api)
        return;
    if (strstr(callee->name, "SetStream") || strstr(callee->name, "SetKernelStream"))
        info->effects |= EFFECT_SETS_HANDLE_STREAM;
    if (api_family_of(callee->name, &family) || g_str_has_prefix(callee->name, "thrust::"))
        info->effects |= EFFECT_CUDA;
    else if (!callee->is_library)
        info->effects |= function_guess_effects(callee) & ~EFFECT_REGISTERS;
    if (function_waits(callee))
        info->effects |= EFFECT_WAITS;
    bool handles_elements = callee->kind != IR_METHOD || !callee->result_type ||
                            !type_is_address(callee->result_type) ||
                            g_str_has_prefix(function_short_name(callee), "emplace");
    for (uint32_t i = 0; !callee->is_const_method && handles_elements && i < call->argument_count; i++)
        add_methods(graph, info, call->arguments[i].type, 0);
    if (callee->kind == IR_PLAIN_FUNCTION)
        add_methods(graph, info, callee->result_type, 0);
}

static void scan_operand(const CallGraph *graph, FunctionInfo *info, const IrOperand *operand,
                         uint32_t argument_count) {
    if (operand->kind == IR_GLOBAL && !operand->global->is_const) {
        g_ptr_array_add(info->own_globals, (gpointer)operand->global);
        if (operand->global->space != IR_GLOBAL_HOST)
            info->effects |= EFFECT_CUDA;
    }
    if (operand->kind != IR_FUNCTION)
        return;
    const ApiFunction *api = function_api(graph, operand->function, argument_count);
    if (api)
        info->effects |= effects_of_api(api);
    Meaning meaning = function_meaning(graph, operand->function);
    if (meaning == MEANS_DEVICE_GUARD || meaning == MEANS_SELECT_DEVICE)
        info->effects |= EFFECT_SELECTS_DEVICE;
    if (meaning == MEANS_CURRENT_STREAM)
        g_hash_table_add(graph->stream_files, (void *)info->function->location.file);
    if (meaning == MEANS_DATA)
        info->effects |= EFFECT_CUDA;
    add_callee(graph, info, operand->function);
}

static void scan_value(const CallGraph *graph, FunctionInfo *info, const IrOperand *operand) {
    scan_operand(graph, info, operand, 1);
    FunctionInfo *named = operand->kind == IR_FUNCTION ? function_info(graph, operand->function) : NULL;
    if (named)
        named->is_called_indirectly = true;
}

static void scan_instruction(const CallGraph *graph, FunctionInfo *info, const IrInstruction *instruction) {
    scan_operand(graph, info, &instruction->a, instruction->argument_count);
    scan_value(graph, info, &instruction->b);
    for (uint32_t i = 0; i < instruction->argument_count; i++)
        scan_value(graph, info, &instruction->arguments[i]);
    if (instruction->opcode == IR_LAUNCH)
        info->effects |= EFFECT_CUDA | EFFECT_LAUNCHES;
    if (instruction->opcode == IR_OPAQUE || (instruction->opcode == IR_CALL && instruction->a.kind != IR_FUNCTION))
        info->effects |= EFFECT_UNSEEN | EFFECT_MAY_SELECT;
    if (instruction->opcode == IR_OPAQUE)
        info->effects |= EFFECT_LAST_ERROR;
    if (instruction->opcode == IR_DELETE)
        info->effects |= EFFECT_RELEASES;
    if (instruction->opcode == IR_AT_EXIT)
        add_methods(graph, info, instruction->type, 0);
    if (instruction->opcode != IR_CALL || instruction->a.kind != IR_FUNCTION)
        return;
    const GPtrArray *overriders =
        instruction->flags & IR_VIRTUAL ? g_hash_table_lookup(graph->overriders, instruction->a.function->usr) : NULL;
    for (guint i = 0; overriders && i < overriders->len; i++)
        add_callee(graph, info, g_ptr_array_index(overriders, i));
    if (!overriders && !function_info(graph, instruction->a.function))
        scan_external_call(graph, info, instruction);
}

static void spread_effects(GPtrArray *all) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_copy(all, NULL, NULL);
    while (waiting->len) {
        const FunctionInfo *info = g_ptr_array_steal_index(waiting, waiting->len - 1);
        for (guint i = 0; i < info->callers->len; i++) {
            FunctionInfo *caller = g_ptr_array_index(info->callers, i);
            if (info->effects & ~caller->effects) {
                caller->effects |= info->effects;
                g_ptr_array_add(waiting, caller);
            }
        }
    }
}

static uint64_t weigh(FunctionInfo *info, int depth) {
    if (info->weight || depth > MAX_WEIGHED_DEPTH)
        return info->weight;
    bool loops = false;
    uint64_t weight = info->weight = 1;
    for (uint32_t b = 0; b < info->function->block_count; b++) {
        const IrBlock *block = &info->function->blocks[b];
        weight += block->instruction_count + 1;
        loops = loops || (block->exit == IR_JUMP && block->next <= (int32_t)b);
    }
    for (guint i = 0; i < info->callees->len; i++)
        weight += weigh(g_ptr_array_index(info->callees, i), depth + 1);
    return info->weight = MIN(loops ? weight * LOOP_WEIGHT : weight, MAX_WEIGHT);
}

static void function_info_free(gpointer data) {
    FunctionInfo *info = data;
    g_ptr_array_unref(info->callees);
    g_ptr_array_unref(info->callers);
    g_ptr_array_unref(info->own_globals);
    g_clear_pointer(&info->globals, g_ptr_array_unref);
    g_clear_pointer(&info->flow, flow_free);
    g_clear_pointer(&info->summary, kernel_summary_free);
    g_free(info);
}

static void add_function(CallGraph *graph, GPtrArray *all, const IrUnit *unit, const IrFunction *function) {
    if (!function->block_count || ir_resolve_function(graph->program, function) != function)
        return;
    FunctionInfo *info = g_new(FunctionInfo, 1);
    *info = (FunctionInfo){.function = function,
                           .unit = unit,
                           .index = g_hash_table_size(graph->functions),
                           .callees = g_ptr_array_new(),
                           .callers = g_ptr_array_new(),
                           .own_globals = g_ptr_array_new()};
    g_hash_table_insert(graph->functions, (gpointer)function, info);
    if (!function->is_kernel && !function->is_device_only)
        g_ptr_array_add(all, info);
    for (uint32_t i = 0; i < function->override_count; i++) {
        GPtrArray *overriders = g_hash_table_lookup(graph->overriders, function->overrides[i]);
        if (!overriders)
            g_hash_table_insert(graph->overriders, (gpointer)function->overrides[i], overriders = g_ptr_array_new());
        g_ptr_array_add(overriders, (gpointer)function);
    }
}

static void mark_reached_from_main(const CallGraph *graph, const GPtrArray *all) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; graph->program->main && i < all->len; i++) {
        const FunctionInfo *info = g_ptr_array_index(all, i);
        if (info->function == graph->program->main || (info->function->is_implicit && !info->function->owner))
            g_ptr_array_add(waiting, (void *)info);
    }
    while (waiting->len) {
        FunctionInfo *info = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!info->is_reached_from_main)
            g_ptr_array_extend(waiting, info->callees, NULL, NULL);
        info->is_reached_from_main = true;
    }
}

void call_graph_init(CallGraph *graph, const IrProgram *program, const Config *config) {
    *graph = (CallGraph){.program = program, .config = config};
    graph->functions = g_hash_table_new_full(NULL, NULL, NULL, function_info_free);
    graph->stream_files = g_hash_table_new(NULL, NULL);
    graph->meanings = g_hash_table_new(NULL, NULL);
    graph->overriders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint u = 0; u < graph->program->units->len; u++) {
        const IrUnit *unit = g_ptr_array_index(graph->program->units, u);
        for (uint32_t f = 0; f < unit->function_count; f++)
            add_function(graph, all, unit, unit->functions[f]);
    }
    for (guint f = 0; f < all->len; f++) {
        FunctionInfo *info = g_ptr_array_index(all, f);
        for (uint32_t b = 0; b < info->function->block_count; b++) {
            const IrBlock *block = &info->function->blocks[b];
            for (uint32_t i = 0; i < block->instruction_count; i++)
                scan_instruction(graph, info, &block->instructions[i]);
            scan_value(graph, info, &block->value);
        }
        graph->effects |= info->effects;
    }
    spread_effects(all);
    mark_reached_from_main(graph, all);
    for (guint f = 0; f < all->len; f++)
        weigh(g_ptr_array_index(all, f), 0);
}

void call_graph_clear(CallGraph *graph) {
    g_hash_table_unref(graph->functions);
    g_hash_table_unref(graph->overriders);
    g_hash_table_unref(graph->meanings);
    g_hash_table_unref(graph->stream_files);
}

const Flow *function_flow(FunctionInfo *info) {
    if (!info->flow)
        info->flow = flow_new(info->function);
    return info->flow;
}

const KernelSummary *function_kernel_summary(const CallGraph *graph, const IrFunction *kernel) {
    FunctionInfo *info = function_info(graph, kernel);
    if (info && !info->summary)
        info->summary = kernel_summarize(graph->program, info->function);
    return info ? info->summary : NULL;
}

const GPtrArray *function_globals(CallGraph *graph, FunctionInfo *info) {
    if (info->globals)
        return info->globals;
    info->globals = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    uint32_t mark = info->mark = ++graph->mark;
    for (g_ptr_array_add(waiting, info); waiting->len;) {
        const FunctionInfo *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        for (guint i = 0; i < next->own_globals->len; i++) {
            IrGlobal *global = g_ptr_array_index(next->own_globals, i);
            if (g_hash_table_add(seen, (gpointer)global->usr))
                g_ptr_array_add(info->globals, global);
        }
        for (guint i = 0; i < next->callees->len; i++) {
            FunctionInfo *callee = g_ptr_array_index(next->callees, i);
            if (callee->mark != mark)
                g_ptr_array_add(waiting, callee);
            callee->mark = mark;
        }
    }
    return info->globals;
}
