#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/summaries/call_graph.h"

#include <inttypes.h>

enum { MAX_THREADS = 1024, DEFAULT_SHARED_LIMIT = 48 * 1024, HIGHEST_SHARED_LIMIT = 227 * 1024 };

extern const Check invalid_launch_config;

static const int64_t BLOCK_LIMITS[] = {1024, 1024, 64};
static const int64_t GRID_LIMITS[] = {INT32_MAX, 65535, 65535};

/* Each of these gives the end of a sentence, or NULL. */
static const char *extent_fault(const State *state, const char *what, const Value extents[3], const int64_t limits[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = value_constant_or(state, extents[axis], 1);
        /* Outside main, a zero may come from an object that its users would have set up first. */
        if (extent == 0 && state->engine->root_kind != ROOT_LIFE &&
            (state->engine->root_kind == ROOT_MAIN || !state->decisions || current_site(state).context->depth < 2))
            return describe(state, "a %s of size 0 along %c", what, 'x' + axis);
        if (extent < 0 || extent > limits[axis])
            return describe(state, "a %s of %" PRId64 " along %c, where the limit is %" PRId64, what, extent,
                            'x' + axis, limits[axis]);
    }
    return NULL;
}

static const char *thread_fault(const Launch *launch) {
    const State *state = launch->call->state;
    int64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= value_constant_or(state, launch->block[axis], 1);
    int64_t limit = launch->kernel && launch->kernel->max_threads ? launch->kernel->max_threads : MAX_THREADS;
    if (threads <= limit)
        return NULL;
    return describe(state, "%" PRId64 " threads in a block, where %s %" PRId64, threads,
                    limit == MAX_THREADS ? "the limit is" : "its __launch_bounds__ allow", limit);
}

static bool other_entry_raises_limit(const State *state) {
    const IrFunction *root = context_root(current_site(state).context)->function;
    GHashTableIter all;
    g_hash_table_iter_init(&all, state->engine->graph.functions);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const FunctionInfo *info = value;
        bool is_entry = (info->function->is_public && !info->function->is_inline) || info->function->owner ||
                        info->function->is_implicit || !info->callers->len;
        if (info->effects & EFFECT_RAISES_SHARED_LIMIT && info->function != root && is_entry &&
            (state->engine->root_kind != ROOT_MAIN || !info->is_reached_from_main))
            return true;
    }
    return false;
}

/* A request needs the kernel's address. */
static bool limit_may_be_raised(const Launch *launch) {
    const State *state = launch->call->state;
    if (!launch->summary ||
        (state->process.ran_unseen_code && launch->kernel->is_public && state->engine->root_kind == ROOT_MAIN))
        return true;
    return function_info(&state->engine->graph, launch->kernel)->is_called_indirectly &&
           (state->process.raised_shared_limit || state->process.ran_unseen_code || state->engine->root_has_callers ||
            other_entry_raises_limit(state));
}

static const char *shared_fault(const Launch *launch) {
    const State *state = launch->call->state;
    int64_t bytes = value_constant_or(state, launch->shared_bytes, 1);

    if (bytes == 0 && launch->summary && launch->summary->uses_dynamic_shared)
        return "no bytes for its extern __shared__ array";
    if (launch->may_set_shared_mode || state->engine->graph.effects & EFFECT_SETS_SHARED_MODE)
        return NULL;
    int64_t fixed = launch->summary && bytes > 1 ? launch->summary->static_shared_bytes : 0;
    bytes += fixed;
    bool may_be_raised = bytes <= DEFAULT_SHARED_LIMIT || limit_may_be_raised(launch);
    if (bytes > (may_be_raised ? HIGHEST_SHARED_LIMIT : DEFAULT_SHARED_LIMIT))
        return describe(state, "%" PRId64 " bytes of shared memory%s, more than %s", bytes,
                        fixed ? " with its static arrays" : "",
                        may_be_raised ? "a block can have" : "the 48 KiB that it has without cudaFuncSetAttribute");
    return NULL;
}

/* One of the numbers that a library's caller chooses, or a product of those. */
static bool is_input(const State *state, Value extent) {
    const Sum *sum = extent.kind == VALUE_NUMBER ? extent.term.sum : NULL;
    const Symbol *symbol =
        sum && sum->count == 1 ? symbol_get(&state->engine->terms, sum->monomials[0].factors[0]) : NULL;
    return symbol && !symbol->is_joined && symbol->kind != SYMBOL_OPERATION && symbol->kind != SYMBOL_COMPARISON;
}

/* n, n / block or (n + block - 1) / block, where nothing has turned away an n of 0. */
static bool is_empty_for_no_input(const State *state, Value blocks) {
    const Symbol *quotient = blocks.kind == VALUE_NUMBER ? term_symbol(&state->engine->terms, blocks.term) : NULL;
    Term count = blocks.term;
    if (quotient && quotient->kind == SYMBOL_OPERATION && quotient->operator == IR_DIVIDE && !quotient->right.sum)
        count = term_plus(quotient->left, 1 - quotient->right.constant);
    return !blocks.term.constant && !count.constant && is_input(state, value_number(count)) &&
           facts_decide(state, IR_EQUAL, count) == TRUTH_UNKNOWN &&
           facts_decide(state, IR_EQUAL, blocks.term) == TRUTH_UNKNOWN;
}

/* A share of one input is taken to stay small. That of a product does not. */
static bool grows_fast(const State *state, Value extent) {
    const Symbol *quotient = extent.kind == VALUE_NUMBER ? term_symbol(&state->engine->terms, extent.term) : NULL;
    bool is_share =
        quotient && quotient->kind == SYMBOL_OPERATION && quotient->operator == IR_DIVIDE && quotient->left.sum;
    return is_share ? is_input(state, value_number(quotient->left)) && quotient->left.sum->monomials[0].factors[1]
                    : is_input(state, extent);
}

static const char *input_fault(const Launch *launch) {
    const State *state = launch->call->state;
    for (int axis = 1; axis < 3; axis++)
        if (grows_fast(state, launch->grid[axis]) &&
            facts_range(state, launch->grid[axis].term).high > GRID_LIMITS[axis])
            return describe(state, "its input makes the grid larger than 65535 along %c", 'x' + axis);
    for (int axis = 0; axis < 3; axis++)
        if (is_input(state, launch->block[axis]) &&
            facts_range(state, launch->block[axis].term).high > BLOCK_LIMITS[axis])
            return describe(state, "its input makes the block larger than %" PRId64 " along %c", BLOCK_LIMITS[axis],
                            'x' + axis);
    return is_empty_for_no_input(state, launch->grid[0]) ? "its input is empty, which gives a grid of size 0" : NULL;
}

/* Whether such an input occurs is for the callers to say, so it is a note, and one for a function. */
static void check_inputs(const Launch *launch) {
    State *state = launch->call->state;
    const FunctionInfo *entry =
        function_info(&state->engine->graph, context_root(current_site(state).context)->function);
    if (state->engine->root_kind != ROOT_FUNCTION || entry->is_reached_from_main ||
        (entry->callers->len && !entry->is_called_indirectly))
        return;
    const char *fault = input_fault(launch);
    const char **noted_in = check_data(state->engine, &invalid_launch_config),
               *function = current_site(state).context->function->usr;
    const Lockstep *lockstep = state->engine->lockstep;
    if (!fault || *noted_in == function)
        return;
    *noted_in = lockstep->state_index + 1 == lockstep->states->len ? function : *noted_in;
    claim(state, (Claim){.rule = RULE_INVALID_LAUNCH_CONFIG, .is_note = true, .only_if_certain = true},
          "kernel '%s' cannot start if %s", launch->name, fault);
}

/* A test that lets dynamic bytes up to the limit through has forgotten the static ones. */
static void check_threshold(const Launch *launch) {
    State *state = launch->call->state;
    int64_t fixed = launch->summary ? launch->summary->static_shared_bytes : 0;
    int64_t most = launch->shared_bytes.kind == VALUE_NUMBER ? facts_range(state, launch->shared_bytes.term).high : 0;
    if (most > DEFAULT_SHARED_LIMIT || most + fixed <= DEFAULT_SHARED_LIMIT || !launch->shared_bytes.term.sum ||
        limit_may_be_raised(launch))
        return;
    claim(state, (Claim){.rule = RULE_INVALID_LAUNCH_CONFIG},
          "kernel '%s' may get %" PRId64 " bytes of shared memory, which with its static %" PRId64
          " is more than 48 KiB",
          launch->name, most, fixed)
        ->severity = SEVERITY_WARNING;
}

static bool check_launch(const Launch *launch) {
    State *state = launch->call->state;
    const char *fault = extent_fault(state, "block", launch->block, BLOCK_LIMITS);
    fault = fault ? fault : thread_fault(launch);
    fault = fault ? fault : extent_fault(state, "grid", launch->grid, GRID_LIMITS);
    fault = fault ? fault : shared_fault(launch);
    if (fault) {
        claim(state, (Claim){.rule = RULE_INVALID_LAUNCH_CONFIG, .only_if_certain = true},
              "kernel '%s' is launched with %s", launch->name, fault);
        return true;
    }
    check_threshold(launch);
    check_inputs(launch);
    return false;
}

const Check invalid_launch_config = {.data_size = sizeof(const char *), .launch = check_launch};
