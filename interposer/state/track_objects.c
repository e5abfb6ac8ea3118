/* The creation and destruction of graphs, and of texture and surface objects. */
#include "interposer/state/captures.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

static Handle *destroyed_by(const Call *call) {
    return handle_find(call_value_at(call, 0), call_object_kind(call));
}

static Handle *describe(Handle *handle, Call *call) {
    handle->resource.creator = call->function;
    handle->resource.created = call_stack(call);
    handle->resource.escaped = memory_at(call_value_at(call, result_argument(call->function) - 1)) != NULL;
    return handle;
}

/* Each context numbers its own from 1, so a number may name two at once. Then nothing is known of either. */
static void add_sampler(Call *call, ResourceKind kind) {
    uintptr_t value = call_result_at(call, 0);
    Handle *twin = handle_find(value, kind);
    if (handle_is_live(twin)) {
        twin->opaque = twin->resource.blamed = true;
        return;
    }
    Handle *handle = describe(handle_add(value, kind), call);
    handle->resource.device = (int16_t)call_device(call);
    handle->resource.context = call->thread->context;
    handle->memory = call_operand(call, ARG_POINTER);
}

/* A capture may end in a graph that the program made before. */
static void add_graph(Call *call) {
    Handle *graph = handle_find(call_result_at(call, result_argument(call->function) - 1), RESOURCE_GRAPH);
    if (graph && !graph->resource.creator)
        describe(graph, call);
}

static bool creates_object(const Call *call) {
    return call_does(call, API_CREATE_TEXTURE) || call_does(call, API_CREATE_SURFACE) ||
           call_does(call, API_CREATE_GRAPH) || call_does(call, API_INSTANTIATE) || call_does(call, API_END_CAPTURE);
}

void track_objects_before(Call *call) {
    if (creates_object(call))
        track_overwrite(call, call_object_kind(call));
    Handle *handle = call_destroys_object(call) ? destroyed_by(call) : NULL;
    if (handle_is_live(handle) && !handle->opaque) {
        call->released = call_value_at(call, 0);
        handle_release(handle, call->function, call_stack(call));
    }
}

static void track_success(Call *call) {
    switch (call->function->action) {
    case API_CREATE_TEXTURE:
    case API_CREATE_SURFACE: add_sampler(call, call_object_kind(call)); break;
    case API_CREATE_GRAPH: describe(graph_begin(call_result_at(call, 0), 0), call); break;
    case API_INSTANTIATE: describe(graph_begin(call_result_at(call, 0), call_value_at(call, 1)), call); break;
    case API_END_CAPTURE: add_graph(call); break;
    default: break;
    }
}

void track_objects_after(Call *call) {
    Handle *refused = call->status && call->released && call_destroys_object(call) ? destroyed_by(call) : NULL;
    if (refused) {
        refused->resource.blamed = true;
        handle_revive(refused);
    } else if (!call->status) {
        track_success(call);
    }
}
