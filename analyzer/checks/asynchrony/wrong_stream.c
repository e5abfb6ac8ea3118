#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/fixes/streams.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

extern const Check wrong_stream;

enum { MAX_REGIONS = 16, RECENT_JOBS = 64 };

/* A launch, a copy or a library's call. */
typedef struct {
    const Call *call; /* only while it runs */
    Site site;
    const Decision *decisions;
    const char *name;
    Region *stream; /* NULL if it was left out */
    bool waits;     /* for its own end, so that it races only with earlier work */
    Region *regions[MAX_REGIONS];
    int count;
} Job;

typedef struct {
    GArray *jobs;             /* since the host or a stream last waited for anything */
    const Context *last_wait; /* in this root; may be NULL */
} Queue;

static void add_region(Job *job, Region *region) {
    if (region && (region->kind == REGION_CUDA || region->kind == REGION_UNKNOWN) && region->space != SPACE_HOST &&
        region != job->stream && job->count < MAX_REGIONS)
        job->regions[job->count++] = region;
}

/* A struct or an iterator that is passed by value counts with the pointers in it. */
static void add_memory(Job *job, const State *state, Value argument) {
    Region *region = value_region(argument);
    const Object *record = region && region->kind == REGION_LOCAL ? state_find(state, region) : NULL;
    add_region(job, region);
    for (uint32_t i = 0; record && i < record->count; i++)
        add_region(job, value_region(record->bindings[i].value));
}

static bool share_memory(const Job *a, const Job *b) {
    for (int i = 0; i < a->count * b->count; i++)
        if (a->regions[i / b->count] == b->regions[i % b->count])
            return true;
    return false;
}

static bool is_within(const Context *inner, const Context *outer) {
    while (inner && inner != outer)
        inner = inner->caller;
    return inner;
}

/* Whether it may be one that the default stream does not wait for, and that the function did not make itself: one that
 * makes a stream arranges its own order. */
static bool is_given_stream(const State *state, Region *stream, const Context *context) {
    if (!stream || facts_decide(state, IR_EQUAL, value_term(state, value_pointer(stream))) == TRUTH_YES)
        return false;
    if (stream->kind == REGION_UNKNOWN)
        return !stream->api || api_position(stream->api, ARG_FLAGS) >= 0;
    return stream->kind == REGION_STREAM && state_traits(state, stream).non_blocking &&
           !is_within(stream->origin.context, context);
}

/* Code that makes its own streams may order them in ways that are not seen here, which stream-race can tell. */
static Finding *report(State *state, const Job *stray, const Region *stream, const char *reason) {
    Finding *finding =
        claim(state, (Claim){.rule = RULE_WRONG_STREAM, .is_note = stream && stream->api, .site = stray->site},
              "%s goes to the default stream, but %s", stray->name, reason);
    if (stray->call)
        fix_pass_stream(finding, stray->call);
    return finding;
}

static bool check_against_earlier(State *state, const Queue *queue, const Job *job) {
    for (guint i = queue->jobs->len; i > 0 && i + RECENT_JOBS > queue->jobs->len; i--) {
        const Job *earlier = &g_array_index(queue->jobs, Job, i - 1);
        const Job *stray = job->stream ? earlier : job, *named = job->stream ? job : earlier;
        const Context *shared =
            is_within(named->site.context, stray->site.context) ? stray->site.context : named->site.context;
        if (stray->stream || earlier->waits || !is_within(stray->site.context, shared) ||
            !is_given_stream(state, named->stream, shared) || !share_memory(job, earlier) ||
            !decisions_follow(job->decisions, earlier->decisions))
            continue;
        finding_note_at(report(state, stray, named->stream, "other work on its memory does not"), named->site,
                        "%s goes to another stream here", named->name);
        return true;
    }
    return false;
}

static bool has_tensor(const Job *job) {
    for (int i = 0; i < job->count; i++)
        if (job->regions[i]->is_tensor)
            return true;
    return false;
}

static bool has_callers_memory(const Job *job) {
    for (int i = 0; i < job->count; i++)
        if (!is_within(job->regions[i]->origin.context, job->site.context))
            return true;
    return false;
}

/* The caller's work on what it passes is in the stream that it passes, or in its framework's current one. */
static void check_against_caller(State *state, const Job *job) {
    const IrFunction *function = job->site.context->function;
    const IrLocal *variable = only_stream_variable(state->engine, function);
    bool is_passed = variable && variable < function->locals + function->parameter_count;
    if (has_tensor(job)) {
        report(state, job, NULL, "the framework works on its tensors in the current one");
        return;
    }
    Region *stream = is_passed && !job->waits && has_callers_memory(job)
                         ? stream_in_variable(state, job->site.context, variable)
                         : NULL;
    if (stream && facts_decide(state, IR_EQUAL, value_term(state, value_pointer(stream))) != TRUTH_YES)
        finding_note_at(
            report(state, job, stream, describe(state, "the function was asked to work in '%s'", variable->name)),
            (Site){&variable->location, NULL}, "the stream is passed here");
}

static void enqueue(Job *job) {
    State *state = job->call->state;
    Queue *queue = check_data(state->engine, &wrong_stream);
    bool has_waited = has_tensor(job) ? queue->last_wait != NULL : is_within(queue->last_wait, job->site.context);
    if (!check_against_earlier(state, queue, job) && !job->stream && !has_waited)
        check_against_caller(state, job);
    job->call = NULL;
    g_array_append_val(queue->jobs, *job);
}

/* A written 0 is deliberate. */
static bool begin_job(Job *job, const Call *call, Argument stream) {
    State *state = call->state;
    *job =
        (Job){call, current_site(state), state->decisions, describe_call(call), .stream = value_region(stream.value)};
    return state->engine->root_kind != ROOT_LIFE && (job->stream || !stream.is_present || stream.operand->is_default);
}

static bool check_launch(const Launch *launch) {
    Job job;
    if (!begin_job(&job, launch->call, launch->stream))
        return false;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        add_memory(&job, launch->call->state, launch->arguments[i].value);
    enqueue(&job);
    return false;
}

static bool orders_work(const Call *call) {
    return call->api && call->api->action >= API_WAIT_EVENT && call->api->action <= API_QUERY_EVENT;
}

static bool is_thrust_without_stream(const Call *call) {
    const IrType *policy = call_type(call, 0);
    return !call->api && call->callee && g_str_has_prefix(call->callee->name, "thrust::") &&
           call->callee->kind == IR_PLAIN_FUNCTION && policy && !strstr(policy->name, "execute_on_stream") &&
           !strstr(policy->name, "execute_with_allocator");
}

static bool check_call(const Call *call) {
    Queue *queue = check_data(call->state->engine, &wrong_stream);
    if (orders_work(call)) {
        g_array_set_size(queue->jobs, 0);
        queue->last_wait = current_site(call->state).context;
    }
    Argument stream = call_argument_at(call, stream_position(call));
    bool is_transfer = call_is(call, API_COPY) || call_is(call, API_MEMSET);
    bool is_library_work = call->api && call->api->family == API_LIBRARY && stream.is_present &&
                           call->api->action == API_OTHER &&
                           !(call_has(call, API_SIZES_STORAGE) && value_is_null(call_value(call, 0)));
    Job job;
    if (!(is_transfer || is_library_work || is_thrust_without_stream(call) || call_is(call, API_FREE)) ||
        (call_is(call, API_FREE) && !stream.is_present) || !begin_job(&job, call, stream))
        return false;
    job.waits = !stream.is_present && !call_is(call, API_MEMSET);
    for (uint32_t i = 0; i < call->count; i++)
        add_memory(&job, call->state, call->arguments[i]);
    enqueue(&job);
    return false;
}

static void begin(Engine *engine) {
    ((Queue *)check_data(engine, &wrong_stream))->jobs = g_array_new(false, false, sizeof(Job));
}

static void end_root(Engine *engine) {
    Queue *queue = check_data(engine, &wrong_stream);
    g_array_set_size(queue->jobs, 0);
    queue->last_wait = NULL;
}

static void end(Engine *engine) {
    g_array_unref(((Queue *)check_data(engine, &wrong_stream))->jobs);
}

const Check wrong_stream = {.data_size = sizeof(Queue),
                            .begin = begin,
                            .end_root = end_root,
                            .end = end,
                            .call = check_call,
                            .launch = check_launch};
