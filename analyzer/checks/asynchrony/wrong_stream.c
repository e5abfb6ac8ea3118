#include "analyzer/checks/asynchrony/jobs.h"
#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/fixes/streams.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/streams.h"

extern const Check wrong_stream;

enum { RECENT_JOBS = 64 };

typedef enum {
    BESIDE_NAMED_WORK, /* on the same memory */
    ON_TENSOR,
    IGNORES_PARAMETER,    /* of its own function */
    ON_TENSOR_AFTER_WAIT, /* so that only later work can race with it */
    IGNORES_FETCHED,      /* or of a caller, or one that is only waited for; this counts if no work at all goes there */
} Evidence;

typedef struct {
    Job job;
    Evidence evidence;
} Stray;

/* Findings wait for the end of the root, since later code may show that the default stream is meant. */
typedef struct {
    GArray *jobs;
    GArray *pending;              /* each tagged with its Stray */
    GHashTable *directed;         /* the regions of the library handles that have been given a stream */
    uint64_t waits;               /* for a stream or an event */
    const Context *last_wait;     /* may be NULL */
    bool relies_on_default_order; /* it has work or waits there that a fix would leave behind */
} Queue;

static uint64_t epoch_of(const State *state, const Queue *queue) {
    return queue->waits + state->engine->full_waits;
}

static bool may_be_named(const State *state, Region *stream) {
    return stream && facts_range(state, value_term(state, value_pointer(stream))).high > STREAM_PER_THREAD;
}

/* Whether it may be one that the default stream does not wait for, and that the function did not make itself: one that
 * makes a stream arranges its own order. */
static bool is_given_stream(const State *state, Region *stream, const Context *context) {
    unsigned made = state->engine->graph.effects & (EFFECT_MAKES_BLOCKING_STREAM | EFFECT_MAKES_OTHER_STREAM);
    if (!may_be_named(state, stream))
        return false;
    if (stream->kind == REGION_UNKNOWN)
        return !stream->read_as || made != EFFECT_MAKES_BLOCKING_STREAM;
    return stream->kind == REGION_STREAM && state_traits(state, stream).non_blocking &&
           !context_is_within(stream->origin.context, context);
}

/* A program that makes its own streams may order them in ways that are not seen here, which stream-race can tell. */
static Finding *report(State *state, Stray stray, const Region *stream, const char *reason) {
    Engine *engine = state->engine;
    const FunctionInfo *root = function_info(&engine->graph, context_root(stray.job.site.context)->function);
    Claim made = {.rule = RULE_WRONG_STREAM,
                  .is_note = stream && (stream->api || root->is_reached_from_main),
                  .site = stray.job.site,
                  .pending = ((Queue *)check_data(engine, &wrong_stream))->pending,
                  .tag = arena_copy(&engine->arena, &stray, sizeof stray)};
    return claim(state, made, "%s goes to the default stream%s, but %s", stray.job.name,
                 stray.job.follows_handle ? ", as its handle has no other" : "", reason);
}

static bool check_against_earlier(const Call *call, const Queue *queue, const Job *job) {
    State *state = call->state;
    for (guint i = queue->jobs->len; i > 0 && i + RECENT_JOBS > queue->jobs->len; i--) {
        const Job *earlier = &g_array_index(queue->jobs, Job, i - 1);
        const Job *stray = job->stream ? earlier : job, *named = job->stream ? job : earlier;
        const Context *shared =
            context_is_within(named->site.context, stray->site.context) ? stray->site.context : named->site.context;
        if (earlier->epoch != job->epoch || (job->stream && earlier->waits))
            return false;
        if (stray->stream || !context_is_within(stray->site.context, shared) ||
            !is_given_stream(state, named->stream, shared) || !jobs_conflict(job, earlier) ||
            !decisions_follow(job->decisions, earlier->decisions))
            continue;
        Finding *finding =
            report(state, (Stray){*stray, BESIDE_NAMED_WORK}, named->stream, "other work on its memory does not");
        finding_note_at(finding, named->site, "%s goes to another stream here", named->name);
        if (stray == job)
            fix_pass_stream(finding, call, named->stream);
        return true;
    }
    return false;
}

/* The caller's work on what it passes is in the stream that it passes, or in its framework's current one. */
static void check_against_caller(const Call *call, const Queue *queue, const Job *job) {
    State *state = call->state;
    const Context *context = job->site.context;
    if (job_has_tensor(state->engine, job) && !(queue->last_wait && job->waits))
        fix_pass_stream(report(state, (Stray){*job, queue->last_wait ? ON_TENSOR_AFTER_WAIT : ON_TENSOR}, NULL,
                               "the framework works on its tensors in the current one"),
                        call, NULL);
    while (context->caller && !only_stream_variable(state->engine, context->function))
        context = context->caller;
    const IrLocal *variable = only_stream_variable(state->engine, context->function);
    Region *stream = variable ? stream_in_variable(state, context, variable) : NULL;
    if (!may_be_named(state, stream) || job->waits || job_has_tensor(state->engine, job) ||
        context_is_within(queue->last_wait, context) || context_is_within(stream->origin.context, context) ||
        !job_has_memory_from_outside(job, context))
        return;
    bool is_parameter =
        context == job->site.context && variable < context->function->locals + context->function->parameter_count;
    Finding *finding = report(state, (Stray){*job, is_parameter ? IGNORES_PARAMETER : IGNORES_FETCHED}, stream,
                              describe(state, "'%s' is to work in '%s'", context->function->name, variable->name));
    finding_note_at(finding, (Site){&variable->location, NULL}, "the stream is named here");
    fix_pass_stream(finding, call, stream);
}

static void enqueue(const Call *call, Queue *queue, Job *job) {
    job->epoch = epoch_of(call->state, queue);
    if (call->state->engine->root_kind != ROOT_LIFE && !check_against_earlier(call, queue, job) && !job->stream)
        check_against_caller(call, queue, job);
    g_array_append_val(queue->jobs, *job);
}

static bool check_launch(const Launch *launch) {
    Queue *queue = check_data(launch->call->state->engine, &wrong_stream);
    Job job;
    if (job_of_launch(&job, launch))
        enqueue(launch->call, queue, &job);
    else
        queue->relies_on_default_order = true;
    return false;
}

/* Work that is waited for in the default stream was put there on purpose. */
static void excuse_earlier(const Call *call, const Queue *queue) {
    for (guint i = 0; i < queue->pending->len; i++) {
        Pending held = g_array_index(queue->pending, Pending, i);
        const Stray *stray = held.tag;
        if (stray->evidence == ON_TENSOR_AFTER_WAIT ||
            (stray->evidence >= IGNORES_PARAMETER &&
             context_is_within(current_site(call->state).context, stray->job.site.context)))
            held.finding->severity = SEVERITY_NOTE;
    }
}

static void check_wait(const Call *call, const Queue *queue, Region *stream) {
    State *state = call->state;
    const Job *last = queue->jobs->len ? &g_array_index(queue->jobs, Job, queue->jobs->len - 1) : NULL;
    if (last && !last->stream && last->is_launch && last->epoch == epoch_of(state, queue) &&
        last->site.context == current_site(state).context && state->engine->root_kind != ROOT_LIFE &&
        is_given_stream(state, stream, last->site.context) && decisions_follow(state->decisions, last->decisions))
        finding_note_at(report(state, (Stray){*last, IGNORES_FETCHED}, stream, "another one is waited for"),
                        current_site(state), "this does not wait for it");
}

/* A handle that the program makes works in the default stream until it is given another. */
static bool has_undirected_handle(const Call *call, const Queue *queue) {
    Region *handle = call->api && api_library_enqueues(call->api) ? value_region(call_value(call, 0)) : NULL;
    if (!handle || g_hash_table_contains(queue->directed, handle) || g_hash_table_contains(queue->directed, NULL))
        return false;
    if (handle->kind == REGION_HANDLE)
        return !state_traits(call->state, handle).escaped;
    bool is_kept = handle->kind == REGION_UNKNOWN && handle->address && handle->address->kind == SYMBOL_CONTENTS;
    unsigned effects = call->state->engine->graph.effects;
    return is_kept && effects & EFFECT_MAKES_HANDLE && !(effects & EFFECT_SETS_HANDLE_STREAM);
}

static bool check_call(const Call *call) {
    Queue *queue = check_data(call->state->engine, &wrong_stream);
    Argument stream = call_argument(call, ARG_STREAM);
    bool is_named = stream.value.kind == VALUE_POINTER;
    bool orders = call->api && api_orders(call->api);
    Job job;
    if (call_is(call, API_SET_HANDLE_STREAM))
        g_hash_table_add(queue->directed, value_region(call_value(call, 0)));
    bool is_job = job_of_call(&job, call, has_undirected_handle(call, queue));
    if (!is_named && (call_is(call, API_SYNC_DEVICE) || (orders && stream.is_present) || (is_job && job.waits)))
        excuse_earlier(call, queue);
    queue->relies_on_default_order |=
        !is_named && (is_job ? stream_position(call) < 0 : stream.is_present && !call_is(call, API_LAUNCH));
    if (call_is(call, API_SYNC_STREAM))
        check_wait(call, queue, value_region(stream.value));
    if (orders && !call_is(call, API_RECORD_EVENT)) {
        queue->waits++;
        queue->last_wait = current_site(call->state).context;
    }
    if (is_job)
        enqueue(call, queue, &job);
    return false;
}

/* A function that does the same in its stream on another path chooses between the two. */
static bool holds(const Queue *queue, const Stray *stray) {
    for (guint i = 0; stray->evidence >= IGNORES_PARAMETER && i < queue->jobs->len; i++) {
        const Job *named = &g_array_index(queue->jobs, Job, i);
        bool is_alternative = named->site.context == stray->job.site.context && jobs_conflict(named, &stray->job) &&
                              !decisions_follow(named->decisions, stray->job.decisions) &&
                              !decisions_follow(stray->job.decisions, named->decisions);
        if (named->stream && (stray->evidence == IGNORES_FETCHED || is_alternative))
            return false;
    }
    return true;
}

/* One job may move to the stream only if all that are in the default one can. */
static bool can_be_fixed(const Queue *queue) {
    for (guint i = 0; i < queue->jobs->len; i++) {
        const Job *job = &g_array_index(queue->jobs, Job, i);
        bool moves = job->stream;
        for (guint k = 0; !moves && k < queue->pending->len; k++) {
            Pending held = g_array_index(queue->pending, Pending, k);
            moves = ((const Stray *)held.tag)->job.site.location == job->site.location && held.finding->edits->len &&
                    holds(queue, held.tag);
        }
        if (!moves)
            return false;
    }
    return !queue->relies_on_default_order;
}

static void begin(Engine *engine) {
    *(Queue *)check_data(engine, &wrong_stream) = (Queue){.jobs = g_array_new(false, false, sizeof(Job)),
                                                          .pending = g_array_new(false, false, sizeof(Pending)),
                                                          .directed = g_hash_table_new(NULL, NULL)};
}

static void end(Engine *engine) {
    const Queue *queue = check_data(engine, &wrong_stream);
    g_array_unref(queue->jobs);
    g_array_unref(queue->pending);
    g_hash_table_unref(queue->directed);
}

static void end_root(Engine *engine) {
    const Queue *queue = check_data(engine, &wrong_stream);
    bool keeps_fixes = queue->pending->len && can_be_fixed(queue);
    for (guint i = 0; i < queue->pending->len; i++) {
        Pending held = g_array_index(queue->pending, Pending, i);
        if (!keeps_fixes || held.finding->severity == SEVERITY_NOTE)
            g_array_set_size(held.finding->edits, 0);
        if (holds(queue, held.tag))
            finding_commit(engine, held.finding);
        else
            finding_free(held.finding);
    }
    end(engine);
    begin(engine);
}

const Check wrong_stream = {.data_size = sizeof(Queue),
                            .begin = begin,
                            .end_root = end_root,
                            .end = end,
                            .call = check_call,
                            .launch = check_launch};
