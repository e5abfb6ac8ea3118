#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/launches/inputs.h"
#include "analyzer/checks/launches/limits.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

#include <inttypes.h>

extern const Check invalid_launch_config;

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

static const char *shared_fault(const Launch *launch) {
    const State *state = launch->call->state;
    int64_t bytes = value_constant_or(state, launch->shared_bytes, 1);

    if (bytes == 0 && launch->summary && launch->summary->uses_dynamic_shared)
        return "no bytes for its extern __shared__ array";
    if (launch->may_set_shared_mode || state->engine->graph.effects & EFFECT_SETS_SHARED_MODE)
        return NULL;
    int64_t fixed = launch->summary && bytes > 1 ? launch->summary->static_shared_bytes : 0;
    bytes += fixed;
    bool may_be_raised = bytes <= DEFAULT_SHARED_LIMIT || shared_limit_may_be_raised(launch);
    if (bytes > (may_be_raised ? HIGHEST_SHARED_LIMIT : DEFAULT_SHARED_LIMIT))
        return describe(state, "%" PRId64 " bytes of shared memory%s, more than %s", bytes,
                        fixed ? " with its static arrays" : "",
                        may_be_raised ? "a block can have" : "the 48 KiB that it has without cudaFuncSetAttribute");
    return NULL;
}

/* A test that lets dynamic bytes up to the limit through has forgotten the static ones. */
static void check_threshold(const Launch *launch) {
    State *state = launch->call->state;
    int64_t fixed = launch->summary ? launch->summary->static_shared_bytes : 0;
    int64_t most = launch->shared_bytes.kind == VALUE_NUMBER ? facts_range(state, launch->shared_bytes.term).high : 0;
    if (most > DEFAULT_SHARED_LIMIT || most + fixed <= DEFAULT_SHARED_LIMIT || !launch->shared_bytes.term.sum ||
        shared_limit_may_be_raised(launch))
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
    launch_inputs_check(launch, check_data(state->engine, &invalid_launch_config));
    return false;
}

const Check invalid_launch_config = {.data_size = sizeof(LaunchInputs), .launch = check_launch};
