#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/state/arithmetic.h"

extern const Check thread_without_set_device;

/* The findings hold only if the program selects a device other than the default, which it may do anywhere. */
typedef struct {
    GArray *pending;
    bool selects_another;
} Threads;

static void begin(Engine *engine) {
    Threads *threads = check_data(engine, &thread_without_set_device);
    threads->pending = g_array_new(FALSE, FALSE, sizeof(Pending));
}

static bool can_run(const State *state) {
    const CallGraph *graph = &state->engine->graph;
    return !graph->program->main || function_info(graph, current_site(state).context->function)->is_reached_from_main;
}

static bool check_call(const Call *call) {
    Threads *threads = check_data(call->state->engine, &thread_without_set_device);
    Argument device = call_argument(call, ARG_DEVICE);
    if (call_is(call, API_SET_DEVICE) && device.is_present && !call->state->skipped_loop &&
        value_constant_or(call->state, device.value, 1) != 0 && can_run(call->state))
        threads->selects_another = true;
    const HostThread *thread = &call->state->thread;
    if (!thread_never_selected(thread) || thread->unseen_selection || thread->has_worked ||
        !cuda_works_on_device(call) || openmp_is_master(call->state))
        return false;
    Finding *finding =
        claim(call->state, (Claim){.rule = RULE_THREAD_WITHOUT_SET_DEVICE, .pending = threads->pending},
              "%s uses device 0: this thread never selects a device, though the program selects another elsewhere",
              describe_call(call));
    finding_note_at(finding, thread->spawned, "the thread starts here, with device 0 current");
    return false;
}

static void end(Engine *engine) {
    const Threads *threads = check_data(engine, &thread_without_set_device);
    for (guint i = 0; i < threads->pending->len; i++) {
        Finding *finding = g_array_index(threads->pending, Pending, i).finding;
        /* A thread that selects its device too late is reported for that. */
        if (threads->selects_another && !finding_committed(engine, RULE_ALLOC_BEFORE_SET_DEVICE, finding->place))
            finding_commit(engine, finding);
        else
            finding_free(finding);
    }
    g_array_unref(threads->pending);
}

const Check thread_without_set_device = {.data_size = sizeof(Threads), .begin = begin, .end = end, .call = check_call};
