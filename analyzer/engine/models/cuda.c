/* Calls of CUDA and its libraries: the status, then the arguments by their roles, then the row's action. */
#include "analyzer/engine/events/events.h"
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/paths/outcomes.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

static bool names_stream(const Call *call) {
    Argument stream = call_argument(call, ARG_STREAM);
    return stream.is_present && !value_is_constant(stream.value);
}

bool cuda_works_on_device(const Call *call) {
    if (!call->api)
        return call->instruction->opcode == IR_LAUNCH ||
               (call->callee && g_str_has_prefix(call->callee->name, "thrust::"));
    switch (call->api->action) {
    case API_ALLOCATE:
        return call->api->family == API_RUNTIME && call->api->space != SPACE_PINNED && !names_stream(call);
    case API_CREATE_STREAM:
    case API_CREATE_EVENT:
    case API_LAUNCH:
    case API_SYNC_DEVICE: return call->api->family == API_RUNTIME;
    case API_COPY:
    case API_MEMSET:
    case API_SYNC_STREAM:
        return call->api->family == API_RUNTIME && !names_stream(call) &&
               !call_argument(call, ARG_DST_DEVICE_ID).is_present;
    default: return false;
    }
}

void cuda_enter(Call *call) {
    State *state = call->state;
    /* A call that is wrong during a capture fails, and that ends the capture. */
    if (raise_call(call))
        state->process.capture = (Site){0};
    signals_note_cuda_call(call);
    if (!call->api || api_starts_driver(call->api))
        state->process.initialized = true;
    if (cuda_works_on_device(call))
        state->thread.has_worked = true;
}

void cuda_use_handle(Call *call, Argument handle, RegionKind kind) {
    if (handle.is_present)
        raise_handle_use(&(HandleUse){call, handle, kind});
}

Status *cuda_status(const Call *call) {
    return call->operands && !call_has(call, API_NO_STATUS) ? call->state->engine->lockstep->status : NULL;
}

static void begin_capture(Call *call, Value stream) {
    Process *process = &call->state->process;
    int64_t mode = value_constant_or(call->state, call_argument(call, ARG_CAPTURE_MODE).value, CAPTURE_RELAXED);
    process->capture = current_site(call->state);
    process->capture_stream = stream;
    process->captured_event = (Value){0};
    process->capture_first_region = call->state->engine->region_count;
    process->capture_has_spread = false;
    process->capture_makes_graph = call->count <= 2;
    process->capture_mode = (CaptureMode)CLAMP(mode, CAPTURE_GLOBAL, CAPTURE_RELAXED);
}

static void exchange_capture_mode(Call *call) {
    State *state = call->state;
    Argument mode = call_argument_at(call, 0);
    int64_t wanted = value_constant_or(state, memory_load(state, mode.value, sizeof(int32_t), false), CAPTURE_RELAXED);
    cuda_give(call, mode, sizeof(int32_t),
              value_integer(state->thread.relaxed_capture ? CAPTURE_RELAXED : CAPTURE_GLOBAL));
    state->thread.relaxed_capture = wanted == CAPTURE_RELAXED;
}

/* A graph writes to whatever its nodes were given, and allocates again what it allocated before. */
static void launch_graph(State *state, Value stream) {
    streams_enqueue(state, stream);
    for (uint32_t i = 0; i < state->object_count; i++) {
        const Object *object = state->objects[i];
        bool may_be_its_own = object->region->kind == REGION_UNKNOWN || object->traits.escaped;
        if (object->traits.life == LIFE_RELEASED && may_be_its_own)
            state_edit(state, object->region)->traits.life = LIFE_UNCERTAIN;
        else if (object->region->kind == REGION_CUDA || object->traits.registered.location)
            memory_scramble_numbers(state, value_pointer(object->region));
    }
}

static void note_query(Call *call, Value handle) {
    Status *status = cuda_status(call);
    if (status)
        status->queried = handle;
}

static void order_streams(Call *call) {
    State *state = call->state;
    Value stream = call_argument(call, ARG_STREAM).value;
    Value event = call_argument(call, ARG_EVENT).value;
    switch (call->api->action) {
    case API_RECORD_EVENT:
        streams_record(state, event, stream);
        if (state->process.capture.location && value_equal(stream, state->process.capture_stream))
            state->process.captured_event = event;
        break;
    case API_WAIT_EVENT:
        streams_follow(state, stream, event);
        state->process.capture_has_spread = true;
        break;
    case API_SYNC_DEVICE: streams_wait_for_all(state); break;
    case API_SYNC_STREAM: streams_wait_for(state, stream); break;
    case API_SYNC_EVENT: streams_wait_for(state, event); break;
    case API_QUERY_STREAM: note_query(call, stream); break;
    case API_QUERY_EVENT: note_query(call, event); break;
    case API_BEGIN_CAPTURE: begin_capture(call, stream); break;
    case API_END_CAPTURE: state->process.capture = (Site){0}; break;
    case API_SET_CAPTURE_MODE: exchange_capture_mode(call); break;
    case API_LAUNCH_GRAPH: launch_graph(state, stream); break;
    default:
        if (call_has(call, API_HIDDEN_ORDER))
            streams_follow(state, unknown_value(state->engine, NULL), unknown_value(state->engine, NULL));
        else if (call_has(call, API_ASYNC) || api_library_enqueues(call->api))
            streams_enqueue(state, stream);
    }
}

static void give_alias(Call *call) {
    Value host = call_argument(call, ARG_POINTER).value;
    if (state_space(call->state, host) == SPACE_PINNED)
        host.region->is_mapped = true;
    else
        host = memory_load(call->state, (Value){0}, POINTER_BYTES, true);
    cuda_give(call, call_argument(call, ARG_OUT_POINTER), POINTER_BYTES, host);
}

/* Device memory that is not the program's to free. */
static void give_foreign_memory(Call *call) {
    Region *region = shared_region(call->state->engine, REGION_UNKNOWN, call->api->space, call_name(call));
    Region *symbol = value_region(call_argument(call, ARG_SYMBOL).value);
    if (symbol && symbol->global) {
        region->space = symbol->space;
        state_edit(call->state, region)->traits.size = state_traits(call->state, symbol).size;
    }
    cuda_give(call, call_argument(call, ARG_OUT_POINTER), POINTER_BYTES, value_pointer(region));
}

/* Code that asks where a pointer lives then treats it accordingly. */
static void answer_where(Call *call) {
    static const int64_t TYPES[] = {[SPACE_HOST] = 0, [SPACE_PINNED] = 1, [SPACE_DEVICE] = 2, [SPACE_MANAGED] = 3};
    State *state = call->state;
    Value pointer = call_value(call, call->count - 1);
    MemorySpace space = state_space(state, pointer);
    if (call->api->family != API_RUNTIME || space == SPACE_UNKNOWN || space == SPACE_ARRAY) {
        state->may_be_infeasible = true;
        return;
    }
    memory_store(state, call_value(call, 0), sizeof(int32_t), value_integer(TYPES[space]));
    if (space == SPACE_DEVICE && pointer.region->kind == REGION_CUDA)
        memory_store(state, value_at(call_value(call, 0), sizeof(int32_t)), sizeof(int32_t),
                     value_number(state_traits(state, pointer.region).device));
}

static void act(Call *call) {
    if (call_has(call, API_TELLS_SPACE))
        answer_where(call);
    if (call->state->process.capture.location && call_has(call, API_TELLS_CAPTURE))
        memory_store(call->state, call_value(call, 1), sizeof(int32_t), value_integer(1));
    switch (call->api->action) {
    case API_ALLOCATE: allocation_make(call); break;
    case API_FREE: allocation_free(call); break;
    case API_REGISTER: allocation_register(call); break;
    case API_UNREGISTER: allocation_unregister(call); break;
    case API_ALIAS: give_alias(call); break;
    case API_GET_POOL: allocation_make_pool(call); break;
    case API_SYMBOL_ADDRESS:
    case API_MAP: give_foreign_memory(call); break;
    case API_COPY:
    case API_MEMSET: transfer_model(call); break;
    case API_LAUNCH: launch_model_call(call); break;
    case API_HOST_CALLBACK: threads_run_callback(call); break;
    case API_CREATE_STREAM: allocation_make_handle(call, REGION_STREAM); break;
    case API_DESTROY_STREAM: allocation_destroy_handle(call, call_argument(call, ARG_STREAM).value); break;
    case API_CREATE_EVENT: allocation_make_handle(call, REGION_EVENT); break;
    case API_DESTROY_EVENT: allocation_destroy_handle(call, call_argument(call, ARG_EVENT).value); break;
    case API_SET_FUNCTION_ATTRIBUTE: call->state->process.raised_shared_limit = true; break;
    case API_RESET_DEVICE: allocation_reset_device(call); break;
    case API_SET_DEVICE:
    case API_GET_DEVICE:
    case API_COUNT_DEVICES:
    case API_SET_CONTEXT:
    case API_ENABLE_PEER:
    case API_DISABLE_PEER: devices_model(call); break;
    default: order_streams(call);
    }
}

/* A library waits to hand the host a result, and where it allocates or frees. */
static bool may_wait_without_row(const Call *call) {
    ApiFamily family = API_RUNTIME;
    api_family_of(call->callee->name, &family);
    for (uint32_t i = 0; i < call->count; i++) {
        const IrType *type = call_type(call, i);
        if (type && type->kind == IR_TYPE_POINTER && !type->element_is_const && type->element->kind != IR_TYPE_RECORD)
            return true;
    }
    return family != API_LIBRARY || !strstr(call->callee->name, "Set");
}

/* Only its status is known. */
static void model_without_row(Call *call) {
    const IrType *type = call->callee->result_type;
    if (type && api_is_status_type(type->name)) {
        cuda_enter(call);
        status_begin(call, g_str_has_suffix(type->name, "cudaError"));
        if (may_wait_without_row(call))
            streams_wait_for_all(call->state);
    }
    for (uint32_t i = 0; i < call->count; i++) {
        if (value_is_handle(call->arguments[i]))
            cuda_use_handle(call, call_argument_at(call, (int)i), REGION_HANDLE);
        else
            memory_escape(call->state, call->arguments[i], ESCAPE_WRITTEN);
    }
    memory_scramble(call->state, call->result_address, size_of(type));
}

void cuda_model(Call *call) {
    bool only_computes = call_has(call, API_NO_STATUS) && call_is_plain(call);
    if (!call->api || only_computes) {
        model_without_row(call);
        return;
    }
    if (call->api->space != SPACE_HOST)
        cuda_enter(call);
    if (call_is(call, API_GET_LAST_ERROR) || call_is(call, API_PEEK_LAST_ERROR)) {
        status_take_last_error(call, call_is(call, API_GET_LAST_ERROR));
        return;
    }
    if (!call_has(call, API_NO_STATUS))
        status_begin(call, call->api->family == API_RUNTIME);
    /* A library works in the stream of its handle, which is not followed. */
    if (cuda_library_waits(call))
        streams_wait_for_all(call->state);
    cuda_use_arguments(call);
    act(call);
}
