/* Reads the IR for code that a static variable lets run once: the blocks behind one side of a branch on it, which also
 * set it, or what std::call_once is given. */
#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/sides.h"
#include "analyzer/checks/common/tensors.h"

enum { MAX_DEPTH = 3 };

typedef struct {
    Engine *engine;
    const IrLocation *guard;
    GHashTable *visited; /* of FunctionInfo */
    bool is_threshold;   /* the guard is no test for equality, so it may be a counter's */
    bool follows_device; /* the guarded function works on one that it is told */
} Search;

static const IrInstruction *definition_of(const IrBlock *block, const IrInstruction *before, const IrOperand *operand) {
    while (operand->kind == IR_TEMP && before != block->instructions)
        if ((--before)->result == (int32_t)operand->index)
            return before;
    return NULL;
}

/* The variable that an operand is, or is compared with. One that must equal an unknown may hold the device. */
static const IrGlobal *tested_variable(const IrBlock *block, const IrInstruction *before, const IrOperand *operand) {
    const IrInstruction *at = definition_of(block, before, operand);
    if (!at || at->opcode == IR_LOAD)
        return at && at->a.kind == IR_GLOBAL && !at->a.global->is_thread_local ? at->a.global : NULL;
    if (at->opcode == IR_CAST)
        return tested_variable(block, at, &at->a);
    if (at->opcode != IR_BINARY || at->operator < IR_EQUAL ||
        (at->operator < IR_LESS && at->a.kind != IR_INTEGER && at->b.kind != IR_INTEGER))
        return NULL;
    const IrGlobal *left = tested_variable(block, at, &at->a);
    return left ? left : tested_variable(block, at, &at->b);
}

/* An atomic flag, or a set of kernels or names. A key of any other type may be the device or stand for it. */
static bool can_remember_setup(const IrType *type) {
    const IrType *key = type->argument_count ? type->arguments[0] : NULL;
    if (!type->is_library || !type->template_name)
        return false;
    if (g_str_has_prefix(type->template_name, "std::atomic"))
        return !key || key->kind == IR_TYPE_BOOL;
    return key && (g_str_has_suffix(type->template_name, "set") || g_str_has_suffix(type->template_name, "map")) &&
           (key->kind == IR_TYPE_POINTER ? key->element->kind != IR_TYPE_RECORD
                                         : g_strcmp0(key->template_name, "std::basic_string") == 0);
}

/* The library object that a block asks before it branches. */
static const IrGlobal *asked_object(const IrBlock *block) {
    for (const IrInstruction *at = block->instructions + block->instruction_count; at-- != block->instructions;) {
        const IrGlobal *object = at->opcode == IR_CALL && at->argument_count && at->arguments[0].kind == IR_GLOBAL
                                     ? at->arguments[0].global
                                     : NULL;
        if (object && at->location.line == block->location.line && !object->is_thread_local &&
            can_remember_setup(object->type))
            return object;
    }
    return NULL;
}

/* What the call sets up for the current device alone, or NULL. */
static const char *device_state(const Search *search, const ApiFunction *api) {
    if (api->action == API_SET_FUNCTION_ATTRIBUTE)
        return "a kernel's attribute";
    if (search->is_threshold && api->action != API_ALLOCATE)
        return NULL;
    if (api->action == API_COPY && api_position(api, ARG_DST_SYMBOL) >= 0)
        return "a device variable";
    if (search->follows_device && api->action == API_ALLOCATE && api->space == SPACE_DEVICE)
        return "a buffer";
    if (search->follows_device && api->action == API_CREATE_STREAM)
        return "a stream";
    const ApiHandle *handle = api_handle_made_by(api);
    return handle && handle->is_bound_to_device ? handle->noun : NULL;
}

static void search_call(const Search *search, const IrFunction *caller, const IrInstruction *at, int depth);

static void search_function(const Search *search, const IrFunction *function, int depth) {
    FunctionInfo *info = function_info(&search->engine->graph, function);
    if (!info || !(info->effects & EFFECT_CUDA) || info->effects & EFFECT_SELECTS_DEVICE || depth > MAX_DEPTH ||
        !g_hash_table_add(search->visited, info))
        return;
    FOR_EACH_INSTRUCTION (at, info->function)
        search_call(search, info->function, at, depth);
}

static void search_call(const Search *search, const IrFunction *caller, const IrInstruction *at, int depth) {
    const ApiFunction *api = api_of_call(&search->engine->graph, at);
    if (!api && at->opcode == IR_CALL && at->a.kind == IR_FUNCTION)
        search_function(search, at->a.function, depth + 1);
    if (!api || !device_state(search, api))
        return;
    Finding *finding = finding_at((Site){&at->location, &(Context){.function = caller}}, RULE_DEVICE_SETUP_ONCE,
                                  SEVERITY_WARNING, "%s sets up %s once for the process, but each device has its own",
                                  api->name, device_state(search, api));
    finding_note_at(finding, (Site){search->guard, NULL}, "this lets it run on the first device only");
    finding_commit(search->engine, finding);
}

static bool sets(const IrInstruction *at, const IrGlobal *flag) {
    bool is_cleared = at->b.kind == IR_INTEGER && at->b.integer == 0 && flag->type->kind == IR_TYPE_POINTER;
    bool is_stored = at->opcode == IR_STORE && at->a.kind == IR_GLOBAL && at->a.global == flag && !is_cleared;
    return is_stored || (at->opcode == IR_CALL && at->argument_count && at->arguments[0].kind == IR_GLOBAL &&
                         at->arguments[0].global == flag);
}

static bool minds_device(const Engine *engine, const IrInstruction *at) {
    const ApiFunction *api = api_of_call(&engine->graph, at);
    const FunctionInfo *callee = at->a.kind == IR_FUNCTION ? function_info(&engine->graph, at->a.function) : NULL;
    return (api && (api->action == API_SET_DEVICE || api->action == API_SET_CONTEXT)) ||
           (callee && callee->effects & EFFECT_SELECTS_DEVICE);
}

static bool resets(const IrInstruction *at, const IrGlobal *flag) {
    static const char *const METHODS[] = {"clear", "erase", "store", "operator=", NULL};
    if (at->opcode == IR_CALL)
        return at->a.kind == IR_FUNCTION && sets(at, flag) && flag->type->is_library &&
               g_strv_contains(METHODS, function_short_name(at->a.function));
    return at->opcode == IR_STORE && at->a.kind == IR_GLOBAL && at->a.global == flag;
}

/* A flag that other code writes too lets its code run again, as after a change of device. */
static bool is_set_elsewhere(const Engine *engine, const IrFunction *function, const bool *is_guarded,
                             const IrGlobal *flag) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, engine->graph.functions);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const FunctionInfo *info = value;
        if (info->function->is_implicit || !g_ptr_array_find(info->own_globals, flag, NULL))
            continue;
        FOR_EACH_INSTRUCTION (at, info->function)
            if (resets(at, flag) && !(info->function == function && is_guarded[block - function->blocks]))
                return true;
    }
    return false;
}

static bool selects_fixed_device(const Engine *engine, const IrInstruction *at) {
    const ApiFunction *api = api_of_call(&engine->graph, at);
    return api && api->action == API_SET_DEVICE && at->argument_count && at->arguments[0].kind == IR_INTEGER;
}

static void search_side(const Search *search, FunctionInfo *info, const IrGlobal *flag, const IrBlock *branch,
                        bool taken) {
    const IrFunction *function = info->function;
    g_autofree bool *is_guarded = blocks_of_side(info, branch, taken);
    bool is_set = false, selects = false;
    FOR_EACH_INSTRUCTION (at, function) {
        /* insert() and exchange() ask and set at once. */
        is_set |=
            (is_guarded[block - function->blocks] || (block == branch && flag->type->is_library)) && sets(at, flag);
        selects |= is_guarded[block - function->blocks] ? minds_device(search->engine, at)
                                                        : selects_fixed_device(search->engine, at);
    }
    if (!is_set || selects || is_set_elsewhere(search->engine, function, is_guarded, flag))
        return;
    FOR_EACH_INSTRUCTION (at, function)
        if (is_guarded[block - function->blocks])
            search_call(search, function, at, 0);
}

static void search_call_once(const Search *search, const IrInstruction *at) {
    const IrOperand *callable = &at->arguments[1];
    const IrType *closure = type_target(callable->type);
    if (callable->kind == IR_FUNCTION)
        search_function(search, callable->function, 0);
    for (uint32_t i = 0; closure && i < closure->method_count; i++)
        search_function(search, closure->methods[i], 0);
}

static bool is_call_once(const IrInstruction *at) {
    return at->opcode == IR_CALL && at->a.kind == IR_FUNCTION && at->argument_count > 1 &&
           g_str_equal(function_short_name(at->a.function), "call_once") && at->arguments[0].kind == IR_GLOBAL &&
           !at->arguments[0].global->is_thread_local;
}

static bool selects_in_loop(const Engine *engine, FunctionInfo *info) {
    const Flow *flow = info->function->block_count <= FLOW_MAX_BLOCKS ? function_flow(info) : NULL;
    for (uint32_t position = 0, loop_end = 0; flow && position < flow->count; position++) {
        const IrBlock *block = &info->function->blocks[flow->order[position]];
        loop_end = MAX(loop_end, flow->loop_end[position]);
        for (uint32_t i = 0; position < loop_end && i < block->instruction_count; i++)
            if (minds_device(engine, &block->instructions[i]))
                return true;
    }
    return false;
}

/* A library can be called on any device. A program shows whether it goes through several on its way here. */
static bool can_run_on_several(const Engine *engine, FunctionInfo *info, int depth) {
    bool can = !info->is_reached_from_main || (info->effects & EFFECT_SELECTS_DEVICE && selects_in_loop(engine, info));
    for (guint i = 0; !can && depth < MAX_DEPTH && i < info->callers->len; i++)
        can = can_run_on_several(engine, info->callers->pdata[i], depth + 1);
    return can;
}

static bool check_definition(const Definition *definition) {
    FunctionInfo *info = definition->info;
    const IrFunction *function = info->function;
    if (!(info->effects & EFFECT_CUDA) || !info->own_globals->len || function->block_count > FLOW_MAX_BLOCKS ||
        (definition->engine->graph.program->main && !info->is_reached_from_main) ||
        !can_run_on_several(definition->engine, info, 0))
        return false;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    bool follows_device = info->effects & EFFECT_SELECTS_DEVICE || tensor_parameter(definition->engine, function);
    const Flow *flow = function_flow(info);
    for (uint32_t position = 0; position < flow->count; position++) {
        const IrBlock *block = &function->blocks[flow->order[position]];
        const IrInstruction *end = block->instructions + block->instruction_count;
        for (const IrInstruction *at = block->instructions; at < end; at++)
            if (is_call_once(at))
                search_call_once(&(Search){definition->engine, &at->location, visited, false, follows_device}, at);
        const IrGlobal *flag = block->exit == IR_BRANCH ? tested_variable(block, end, &block->value) : NULL;
        flag = flag || block->exit != IR_BRANCH ? flag : asked_object(block);
        const IrInstruction *test = definition_of(block, end, &block->value);
        Search search = {definition->engine, &block->location, visited,
                         test && test->opcode == IR_BINARY && test->operator >= IR_LESS, follows_device};
        if (flag) {
            search_side(&search, info, flag, block, true);
            search_side(&search, info, flag, block, false);
        }
    }
    return false;
}

const Check device_setup_once = {.definition = check_definition};
