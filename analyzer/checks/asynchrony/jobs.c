#include "analyzer/checks/asynchrony/jobs.h"

#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/tensors.h"
#include "analyzer/checks/fixes/streams.h"

static void add_pointer(Job *job, Value pointer, bool writes) {
    const Region *region = value_region(pointer);
    if (region && (region->kind == REGION_CUDA || region->kind == REGION_UNKNOWN) && region->space != SPACE_HOST &&
        region != job->stream && job->count < JOB_MAX_OPERANDS)
        job->operands[job->count++] = (JobOperand){pointer, writes};
}

/* A struct or an iterator that is passed by value counts with the pointers in it. */
static void add_argument(Job *job, const State *state, Value argument, const IrType *type) {
    const Region *region = value_region(argument);
    const Object *record = region && region->kind == REGION_LOCAL ? state_find(state, region) : NULL;
    add_pointer(job, argument, !type || !type->element_is_const);
    for (uint32_t i = 0; record && i < record->count; i++)
        add_pointer(job, record->bindings[i].value, true);
}

static bool begin(Job *job, const Call *call, Argument stream) {
    const State *state = call->state;
    Derivation null = value_derivation(stream.value);
    *job = (Job){.site = null.left_out_at.location ? null.left_out_at : current_site(state),
                 .decisions = state->decisions,
                 .name = describe_call(call),
                 .stream = value_region(stream.value)};
    bool is_unset_field =
        value_is_null(stream.value) && call_argument(call, ARG_LAUNCH_CONFIG).is_present && !stream.value.derivation;
    return job->stream || !stream.is_present || stream.operand->is_default || null.left_out_at.location ||
           is_unset_field;
}

bool job_of_launch(Job *job, const Launch *launch) {
    if (!begin(job, launch->call, launch->stream))
        return false;
    job->is_launch = true;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        add_argument(job, launch->call->state, launch->arguments[i].value,
                     launch->kernel && i < launch->kernel->parameter_count ? launch->kernel->locals[i].type : NULL);
    return true;
}

static bool is_thrust_without_stream(const Call *call) {
    const IrType *policy = call_type(call, 0);
    return call->callee && g_str_has_prefix(call->callee->name, "thrust::") &&
           call->callee->kind == IR_PLAIN_FUNCTION && policy && !strstr(policy->name, "execute_on_stream") &&
           !strstr(policy->name, "execute_with_allocator");
}

static bool queues_work(const Call *call, Argument stream) {
    if (!call->api)
        return is_thrust_without_stream(call);
    if (call->api->family == API_LIBRARY && call->api->action == API_OTHER)
        return stream.is_present && !(call_has(call, API_SIZES_STORAGE) && value_is_null(call_value(call, 0)));
    return call_is(call, API_COPY) || call_is(call, API_MEMSET) || (call_is(call, API_FREE) && stream.is_present);
}

bool job_of_call(Job *job, const Call *call, bool handle_has_no_stream) {
    Argument stream = call_argument_at(call, stream_position(call));
    bool follows_handle = handle_has_no_stream && !stream.is_present;
    if (!(follows_handle || queues_work(call, stream)) || !begin(job, call, stream))
        return false;
    job->follows_handle = follows_handle;
    job->waits = !stream.is_present && !call_is(call, API_MEMSET) && !follows_handle;
    for (uint32_t i = follows_handle; i < call->count; i++)
        add_argument(job, call->state, call->arguments[i], call_type(call, i));
    return true;
}

/* Two kernels that get different parts of a buffer are taken to keep to them. */
bool jobs_conflict(const Job *a, const Job *b) {
    for (int i = 0; i < a->count * b->count; i++) {
        JobOperand x = a->operands[i / b->count], y = b->operands[i % b->count];
        bool overlap = term_equal(x.pointer.term, y.pointer.term) || (!a->is_launch && term_is(x.pointer.term, 0)) ||
                       (!b->is_launch && term_is(y.pointer.term, 0));
        if (x.pointer.region == y.pointer.region && overlap && (x.writes || y.writes))
            return true;
    }
    return false;
}

/* A launcher that takes plain pointers is known by the company that it keeps. */
static bool is_operator(const Engine *engine, const IrFunction *root) {
    return tensor_parameter(engine, root) || (g_hash_table_contains(engine->graph.stream_files, root->location.file) &&
                                              function_is_entry_point(function_info(&engine->graph, root)));
}

/* An operator's kernel works on its tensors, also where their pointers came by a way that was not followed. */
bool job_has_tensor(const Engine *engine, const Job *job) {
    bool has_own_memory = false;
    for (int i = 0; i < job->count; i++) {
        if (job->operands[i].pointer.region->is_tensor)
            return true;
        has_own_memory |= job->operands[i].pointer.region->origin.location != NULL;
    }
    return job->is_launch && job->count && !has_own_memory &&
           is_operator(engine, context_root(job->site.context)->function);
}

bool job_has_memory_from_outside(const Job *job, const Context *context) {
    for (int i = 0; i < job->count; i++)
        if (!context_is_within(job->operands[i].pointer.region->origin.context, context))
            return true;
    return false;
}
