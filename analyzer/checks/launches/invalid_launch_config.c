#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/summaries/call_graph.h"

#include <inttypes.h>

enum { MAX_THREADS = 1024, DEFAULT_SHARED_LIMIT = 48 * 1024, HIGHEST_SHARED_LIMIT = 227 * 1024 };

static const int64_t BLOCK_LIMITS[] = {1024, 1024, 64};
static const int64_t GRID_LIMITS[] = {INT32_MAX, 65535, 65535};

/* Each of these gives the end of a sentence, or NULL. */
static const char *extent_fault(const State *state, const char *what, const Value extents[3], const int64_t limits[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = value_constant_or(state, extents[axis], 1);
        if (extent == 0 && state->engine->root_kind != ROOT_LIFE)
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
    bool may_be_raised =
        !launch->summary || state->engine->graph.effects & EFFECT_RAISES_SHARED_LIMIT || state->process.ran_unseen_code;
    if (bytes == 0 && launch->summary && launch->summary->uses_dynamic_shared)
        return "no bytes for its extern __shared__ array";
    if (launch->may_set_shared_mode || state->engine->graph.effects & EFFECT_SETS_SHARED_MODE)
        return NULL;
    if (bytes > (may_be_raised ? HIGHEST_SHARED_LIMIT : DEFAULT_SHARED_LIMIT))
        return describe(state, "%" PRId64 " bytes of shared memory, more than %s", bytes,
                        may_be_raised ? "a block can have" : "the 48 KiB that it has without cudaFuncSetAttribute");
    return NULL;
}

static bool check_launch(const Launch *launch) {
    State *state = launch->call->state;
    const char *fault = extent_fault(state, "block", launch->block, BLOCK_LIMITS);
    fault = fault ? fault : thread_fault(launch);
    fault = fault ? fault : extent_fault(state, "grid", launch->grid, GRID_LIMITS);
    fault = fault ? fault : shared_fault(launch);
    if (fault)
        claim(state, (Claim){.rule = RULE_INVALID_LAUNCH_CONFIG, .only_if_certain = true},
              "kernel '%s' is launched with %s", launch->name, fault);
    return fault;
}

const Check invalid_launch_config = {.launch = check_launch};
