#include "analyzer/engine/paths/budget.h"

enum {
    USUAL_CALL_DEPTH = 48,
    MAX_CALL_DEPTH = 256,
    SMALL_WEIGHT = 200,
    LARGE_WEIGHT = 4000,
    RUNS_BEFORE_SKIPPING = 3,
    COSTLY_SHARE = 100, /* of a root's budget */
    MAX_SEARCH_DEPTH = 3,
    KERNEL_RUNS = 2,
    OVERTIME_RUNS = 16, /* of one function, after a budget has run out */
};

/* What a call can reach through its arguments and the callee's globals, as two digests. */
typedef struct {
    const State *state;
    uint64_t kinds;    /* which spaces lie where, and whether they are live */
    uint64_t identity; /* and which allocations they are */
    bool has_cuda_memory;
} Handed;

/* `size` is that of the object which the pointer means, where its region may hold more; or 0. */
static void survey(Handed *handed, Value value, int64_t size, uint64_t way, int depth) {
    Region *region = value_region(value);
    const Object *object = region ? state_find(handed->state, region) : NULL;
    if (!region || region->kind == REGION_LITERAL)
        return;
    bool is_cuda = region->space != SPACE_HOST && region->space != SPACE_UNKNOWN;
    if (is_cuda || depth == 0) {
        handed->kinds += digest_mix(digest_mix(way, region->space), object && object->traits.life == LIFE_RELEASED);
        handed->identity += is_cuda ? digest_mix(way, region->id) : 0;
        handed->has_cuda_memory |= is_cuda;
    }
    if (!object || depth == MAX_SEARCH_DEPTH || region->mark == handed->state->engine->mark)
        return;
    region->mark = size ? region->mark : handed->state->engine->mark;
    handed->state->engine->steps += object->count / OBJECTS_PER_STEP;
    for (const Binding *binding = object->bindings; binding < object->bindings + object->count; binding++) {
        int64_t offset = binding->offset.constant - value.term.constant;
        if (!size || value.term.sum || (offset >= 0 && offset < size))
            survey(handed, binding->value, 0, digest_mix(way, offset), depth + 1);
    }
}

static Handed handed_to(const Call *call, FunctionInfo *callee) {
    Engine *engine = call->state->engine;
    const GPtrArray *globals = function_globals(&engine->graph, callee);
    Handed handed = {call->state, digest_mix(0, callee->index + 1), 0, false};
    engine->mark++;
    for (uint32_t i = 0; i < call->count; i++) {
        const IrType *self = i == 0 && callee->function->kind != IR_PLAIN_FUNCTION ? callee->function->owner : NULL;
        survey(&handed, call->arguments[i], self ? self->size : 0, i + 1, 0);
    }
    for (guint i = 0; i < globals->len; i++) {
        Region *global = g_hash_table_lookup(engine->statics, ((const IrGlobal *)globals->pdata[i])->usr);
        if (global && global->space == SPACE_HOST)
            survey(&handed, value_pointer(global), 0, call->count + i + 1, 1);
    }
    handed.identity = digest_mix(handed.kinds, handed.identity);
    return handed;
}

/* `seen` maps a digest to the lockstep that first ran it, so that all paths of that one get the same answer. */
static bool is_new(const Engine *engine, GHashTable *seen, uint64_t digest) {
    void *serial;
    return !g_hash_table_lookup_extended(seen, GSIZE_TO_POINTER(digest), NULL, &serial) ||
           GPOINTER_TO_SIZE(serial) == engine->lockstep->serial;
}

static void remember(const Engine *engine, GHashTable *seen, uint64_t digest) {
    if (is_new(engine, seen, digest))
        g_hash_table_insert(seen, GSIZE_TO_POINTER(digest), GSIZE_TO_POINTER(engine->lockstep->serial));
}

static bool is_affordable(const Engine *engine, const FunctionInfo *callee, const Handed *handed) {
    const Progress *progress = progress_of(engine, callee);
    uint32_t runs = progress->root == engine->root_count ? progress->runs_in_root : 0;
    Pressure pressure = run_pressure(engine);
    bool is_costly = progress->last_cost > (pressure == PRESSURE_HIGH ? SMALL_WEIGHT : engine->budget / COSTLY_SHARE);
    if (progress->active || pressure == PRESSURE_EXHAUSTED ||
        (is_costly && runs >= (pressure ? 1U : RUNS_BEFORE_SKIPPING)))
        return false;
    /* What an earlier root has found to outweigh this one is not worth running again for its result. */
    if (!runs && !handed->has_cuda_memory && progress->last_cost > engine->budget / 2)
        return false;
    if (callee->effects & EFFECT_CUDA || (callee->weight < LARGE_WEIGHT && progress->last_cost < LARGE_WEIGHT))
        return true;
    /* Large code without CUDA matters only if it may touch CUDA's memory. */
    return handed->has_cuda_memory || (!progress->last_cost && callee->weight < LARGE_WEIGHT * 4);
}

static void name_gap(Engine *engine, const FunctionInfo *callee, const char *reason) {
    if (!progress_of(engine, callee)->is_named)
        g_array_append_vals(engine->gaps, &(EngineGap){callee->function, reason}, 1);
    progress_of(engine, callee)->is_named = true;
}

/* Past every limit, a function still runs for kinds of memory that no root has handed it yet. The functions of a life
 * all run in other roots too. */
static bool runs_overtime(Engine *engine, const FunctionInfo *callee, const Handed *handed) {
    if (engine->root_kind == ROOT_LIFE || !handed->has_cuda_memory || !is_new(engine, engine->kinds_run, handed->kinds))
        return false;
    if (engine->lockstep->site.context->depth >= MAX_CALL_DEPTH)
        name_gap(engine, callee, "a call that hands it CUDA memory lies too deep; lint its file on its own");
    else if (progress_of(engine, callee)->overtime_runs++ >= OVERTIME_RUNS * engine->budget_factor)
        name_gap(engine, callee, "a call that hands it CUDA memory came after the budget ran out; raise --budget");
    else
        return true;
    return false;
}

bool budget_admits(const Call *call, FunctionInfo *callee) {
    Engine *engine = call->state->engine;
    uint32_t depth = engine->lockstep->site.context->depth;
    if (callee->function->block_count > FLOW_MAX_BLOCKS)
        return false;
    if (callee->weight < SMALL_WEIGHT && progress_of(engine, callee)->active <= 1 && depth < USUAL_CALL_DEPTH)
        return true;
    Handed handed = handed_to(call, callee);
    bool has_new_kinds = handed.has_cuda_memory && is_new(engine, engine->calls_run, handed.kinds);
    bool has_new_memory = handed.has_cuda_memory && is_new(engine, engine->calls_run, handed.identity) &&
                          !progress_of(engine, callee)->active;
    Pressure pressure = run_pressure(engine);
    bool runs = (depth < USUAL_CALL_DEPTH && is_affordable(engine, callee, &handed)) ||
                (depth < MAX_CALL_DEPTH && pressure < PRESSURE_HIGH &&
                 (has_new_kinds || (has_new_memory && pressure == PRESSURE_NONE))) ||
                runs_overtime(engine, callee, &handed);
    if (runs) {
        remember(engine, engine->calls_run, handed.kinds);
        remember(engine, engine->calls_run, handed.identity);
    }
    if (runs && engine->root_kind != ROOT_LIFE)
        remember(engine, engine->kinds_run, handed.kinds);
    return runs;
}

bool budget_admits_kernel(Engine *engine) {
    Site site = engine->lockstep->site;
    uint64_t key = digest_mix(GPOINTER_TO_SIZE(site.location), GPOINTER_TO_SIZE(site.context));
    for (int run = 0; run < KERNEL_RUNS && run_pressure(engine) < PRESSURE_EXHAUSTED; run++) {
        uint64_t digest = digest_mix(key, run);
        if (is_new(engine, engine->calls_run, digest)) {
            remember(engine, engine->calls_run, digest);
            return true;
        }
    }
    return false;
}
