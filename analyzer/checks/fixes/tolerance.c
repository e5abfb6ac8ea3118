#include "analyzer/checks/fixes/tolerance.h"

static bool is_temp(const IrOperand *operand, int32_t temp) {
    return operand->kind == IR_TEMP && (int32_t)operand->index == temp;
}

/* Whether what `load` gives goes anywhere but into a call of CUDA, a launch or an address. */
static bool is_looked_at(const CallGraph *graph, const IrBlock *block, const IrInstruction *load) {
    for (const IrInstruction *at = load + 1; at < block->instructions + block->instruction_count; at++) {
        if (is_temp(&at->a, load->result) || is_temp(&at->b, load->result))
            return at->opcode != IR_OFFSET && at->opcode != IR_LOAD &&
                   !(at->opcode == IR_STORE && is_temp(&at->a, load->result));
        for (uint32_t i = 0; i < at->argument_count; i++)
            if (is_temp(&at->arguments[i], load->result))
                return at->opcode != IR_LAUNCH && !api_of_call(graph, at);
    }
    return true;
}

/* A program may learn of a failure from the pointer or handle that it did not get, and so may its callers. */
static bool may_test_result(const CallGraph *graph, CallSite site, const ApiFunction *api, ApiRole role) {
    int position = api_position(api, role);
    const IrOperand *out =
        position >= 0 && (uint32_t)position < site.call->argument_count ? &site.call->arguments[position] : NULL;
    if (!out || out->kind != IR_LOCAL || out->record)
        return true;
    FOR_EACH_INSTRUCTION (at, site.function) {
        if (at->opcode == IR_LOAD && at->a.kind == IR_LOCAL && at->a.index == out->index &&
            is_looked_at(graph, block, at))
            return true;
        for (uint32_t i = 0; at != site.call && i <= at->argument_count; i++) {
            const IrOperand *operand = i < at->argument_count ? &at->arguments[i] : &at->b;
            if (operand->kind == IR_LOCAL && operand->index == out->index)
                return true;
        }
    }
    return false;
}

/* A bare cudaGetLastError forgives whatever came before it. */
static bool clears_errors(const CallGraph *graph, const IrFunction *function) {
    FOR_EACH_INSTRUCTION (at, function) {
        const ApiFunction *api = api_of_call(graph, at);
        if (api && api->action == API_GET_LAST_ERROR && at->flags & (IR_STATEMENT | IR_SOLE_BODY | IR_VOIDED))
            return true;
    }
    return false;
}

bool failure_may_be_tolerated(const CallGraph *graph, CallSite site) {
    const ApiFunction *api = api_of_call(graph, site.call);
    if (clears_errors(graph, site.function))
        return true;
    if (!api)
        return site.call->opcode != IR_LAUNCH;
    /* Any other call may be a hint, a request or a question. */
    switch (api->action) {
    case API_ALLOCATE: return may_test_result(graph, site, api, ARG_OUT_POINTER);
    case API_CREATE_STREAM: return may_test_result(graph, site, api, ARG_OUT_STREAM);
    case API_CREATE_EVENT: return may_test_result(graph, site, api, ARG_OUT_EVENT);
    case API_FREE:
    case API_DESTROY_STREAM:
    case API_DESTROY_EVENT:
    case API_COPY:
    case API_MEMSET:
    case API_RECORD_EVENT:
    case API_WAIT_EVENT:
    case API_SYNC_DEVICE:
    case API_SYNC_STREAM:
    case API_SYNC_EVENT: return false;
    default: return true;
    }
}

static bool opens_parallel_region(const IrFunction *function) {
    FOR_EACH_INSTRUCTION (at, function)
        if (at->opcode == IR_PARALLEL_BEGIN)
            return true;
    return false;
}

/* A destructor or a handler may run after the runtime has gone, when every call fails. */
static bool is_unfit(const FunctionInfo *info, unsigned does) {
    const IrFunction *function = info->function;
    if (function->kind == IR_DESTRUCTOR || info->is_called_indirectly || function->runs_on_device)
        return true;
    return does & DOES_THROW &&
           ((function->is_nothrow && !g_str_equal(function->name, "main")) || opens_parallel_region(function));
}

bool function_can_bear(const CallGraph *graph, const IrFunction *function, unsigned does) {
    FunctionInfo *info = function_info(graph, function);
    /* Leaving early would skip what it releases by hand. */
    if (does & (DOES_RETURN | DOES_THROW) && info->effects & EFFECT_RELEASES && !g_str_equal(function->name, "main"))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (g_ptr_array_add(waiting, info); waiting->len;) {
        FunctionInfo *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (is_unfit(next, does))
            return false;
        if (g_hash_table_add(seen, next))
            g_ptr_array_extend(waiting, next->callers, NULL, NULL);
    }
    return true;
}
