#include "analyzer/engine/state/run.h"

static guint context_hash(gconstpointer key) {
    const Context *context = key;
    return (g_direct_hash(context->call) * 31 + g_direct_hash(context->caller)) * 31 + g_direct_hash(context->function);
}

static gboolean context_equal(gconstpointer left, gconstpointer right) {
    const Context *a = left;
    const Context *b = right;
    return a->function == b->function && a->call == b->call && a->caller == b->caller;
}

static guint site_hash(gconstpointer key) {
    const Site *site = key;
    return g_direct_hash(site->location) * 31 + g_direct_hash(site->context);
}

static gboolean site_equal(gconstpointer left, gconstpointer right) {
    const Site *a = left;
    const Site *b = right;
    return a->location == b->location && a->context == b->context;
}

void run_begin(Engine *engine, RootKind kind, uint64_t budget) {
    terms_init(&engine->terms, &engine->arena);
    engine->contexts = g_hash_table_new(context_hash, context_equal);
    engine->statics = g_hash_table_new(NULL, NULL);
    engine->status_uses = g_hash_table_new(site_hash, site_equal);
    engine->status_use_order = g_ptr_array_new();
    engine->exported = g_ptr_array_new();

    engine->shared = g_array_new(FALSE, FALSE, sizeof(Value));
    engine->quotients = g_ptr_array_new();
    engine->subjects = g_hash_table_new(NULL, NULL);
    engine->thrown = g_ptr_array_new();
    engine->root_kind = kind;
    engine->root_count++;
    engine->calls_run = g_hash_table_new(NULL, NULL);
    engine->globals_were_exposed = false;
    engine->first_step = engine->steps;
    engine->budget = budget;
    engine->region_count = 0;
}

void run_end(Engine *engine) {
    terms_clear(&engine->terms);
    g_hash_table_unref(engine->contexts);
    g_hash_table_unref(engine->statics);
    g_hash_table_unref(engine->status_uses);
    g_ptr_array_unref(engine->status_use_order);
    g_ptr_array_unref(engine->exported);

    g_array_unref(engine->shared);
    g_ptr_array_unref(engine->quotients);
    g_hash_table_unref(engine->subjects);
    g_hash_table_unref(engine->calls_run);
    g_ptr_array_unref(engine->thrown);
    arena_clear(&engine->arena);
}

Pressure run_pressure(const Engine *engine) {
    uint64_t spent = engine->steps - engine->first_step;
    if (spent < engine->budget)
        return spent < engine->budget / 2 ? PRESSURE_NONE : PRESSURE_SOME;
    return spent < engine->budget * 4 ? PRESSURE_HIGH : PRESSURE_EXHAUSTED;
}

const Context *context_enter(Engine *engine, Site caller, const IrFunction *function) {
    Context key = {function, caller.location, caller.context, NULL, caller.context ? caller.context->depth + 1 : 0};
    Context *context = g_hash_table_lookup(engine->contexts, &key);
    if (!context) {
        key.locals = arena_alloc(&engine->arena, function->local_count * sizeof(Region *));
        context = arena_copy(&engine->arena, &key, sizeof key);
        g_hash_table_add(engine->contexts, context);
    }
    return context;
}

Symbol *shared_symbol(Engine *engine) {
    Lockstep *lockstep = engine->lockstep;
    if (lockstep->symbols_used == SHARED_PER_LOCKSTEP)
        return symbol_new(&engine->terms, SYMBOL_FREE);
    Symbol **slot = &lockstep->symbols[lockstep->symbols_used++];
    if (!*slot)
        *slot = symbol_new(&engine->terms, SYMBOL_FREE);
    return *slot;
}

Region *shared_region(Engine *engine, RegionKind kind, MemorySpace space, const char *maker) {
    Lockstep *lockstep = engine->lockstep;
    Region *unshared = NULL;
    Region **slot =
        lockstep->regions_used < SHARED_PER_LOCKSTEP ? &lockstep->regions[lockstep->regions_used++] : &unshared;
    if (!*slot || (*slot)->kind != kind || (*slot)->space != space || (*slot)->maker != maker) {
        *slot = region_new(engine, kind, space);
        (*slot)->maker = maker;
        (*slot)->origin = lockstep->site;
    }
    return *slot;
}

Term unknown_term(Engine *engine) {
    return term_of_symbol(&engine->terms, shared_symbol(engine));
}

Value unknown_value(Engine *engine, const IrType *type) {
    if (type_is_address(type))
        return value_pointer(region_at_symbol(engine, shared_symbol(engine)));
    return value_number(unknown_term(engine));
}

Region *region_new(Engine *engine, RegionKind kind, MemorySpace space) {
    return ARENA_NEW(&engine->arena, Region, .id = engine->region_count++, .kind = kind, .space = space);
}

Region *region_of_local(Engine *engine, const Context *context, uint32_t index) {
    if (!context->locals[index]) {
        const IrLocal *local = &context->function->locals[index];
        Region *region = context->locals[index] = region_new(engine, REGION_LOCAL, SPACE_HOST);
        region->name = local->name;
        region->type = local->type;
        region->origin = (Site){&local->location, context};
    }
    return context->locals[index];
}

static MemorySpace space_of_global(const IrGlobal *global) {
    switch (global->space) {
    case IR_GLOBAL_HOST: return SPACE_HOST;
    case IR_GLOBAL_MANAGED: return SPACE_MANAGED;
    default: return SPACE_DEVICE;
    }
}

Region *region_of_global(Engine *engine, const IrGlobal *global) {
    Region *region = g_hash_table_lookup(engine->statics, global->usr);
    if (!region) {
        global = ir_resolve_global(engine->graph.program, global);
        region = region_new(engine, REGION_GLOBAL, space_of_global(global));
        region->name = global->name;
        region->type = global->type;
        region->global = global;
        region->origin = (Site){&global->location, NULL};
        g_hash_table_insert(engine->statics, (gpointer)global->usr, region);
        if (global_is_exported(global) && region->space == SPACE_HOST)
            g_ptr_array_add(engine->exported, region);
    }
    return region;
}

Region *region_of_string(Engine *engine, const char *string) {
    Region *region = g_hash_table_lookup(engine->statics, string);
    if (!region) {
        region = region_new(engine, REGION_LITERAL, SPACE_HOST);
        region->name = string;
        g_hash_table_insert(engine->statics, (gpointer)string, region);
    }
    return region;
}

Region *region_at_symbol(Engine *engine, Symbol *symbol) {
    if (!symbol->target) {
        symbol->target = region_new(engine, REGION_UNKNOWN, SPACE_UNKNOWN);
        symbol->target->address = symbol;
    }
    return symbol->target;
}

Symbol *region_address(Engine *engine, Region *region) {
    if (!region->address)
        region->address = symbol_new(&engine->terms, SYMBOL_ADDRESS);
    return region->address;
}
