/* Executable graphs: instantiating, updating and launching them. */
#include "interposer/simulator/core/graphs.h"

#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/execution.h"
#include "interposer/simulator/core/memory.h"

static Graph *find_executable(cudaGraphExec_t handle) {
    return object_find(handle, OBJECT_EXECUTABLE);
}

static Node *node_at(const Graph *graph, size_t index) {
    return graph->nodes.items[index];
}

cudaError_t executable_create(cudaGraphExec_t *executable, cudaGraph_t handle, unsigned long long flags) {
    TRY(valid_if(executable && graph_find(handle)));
    TRY(capture_forbid_unsafe_call());
    Graph *sorted = graph_sorted_clone(graph_find(handle), OBJECT_EXECUTABLE);
    TRY(valid_if(sorted));
    sorted->flags = flags;
    *executable = object_handle(sorted);
    return cudaSuccess;
}

static enum cudaGraphExecUpdateResult compare(const Graph *old, const Graph *new) {
    if (old->nodes.count != new->nodes.count)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < old->nodes.count; i++) {
        if (node_at(old, i)->before.count != node_at(new, i)->before.count)
            return cudaGraphExecUpdateErrorTopologyChanged;
        if (node_at(old, i)->operation.type != node_at(new, i)->operation.type)
            return cudaGraphExecUpdateErrorNodeTypeChanged;
    }
    return cudaGraphExecUpdateSuccess;
}

cudaError_t executable_update(cudaGraphExec_t executable, cudaGraph_t handle, cudaGraphExecUpdateResultInfo *result) {
    Graph *old = find_executable(executable);
    TRY(valid_if(old && graph_find(handle) && result));
    Graph *new = graph_sorted_clone(graph_find(handle), OBJECT_GRAPH);
    TRY(valid_if(new));
    *result = (cudaGraphExecUpdateResultInfo){.result = compare(old, new)};
    for (size_t i = 0; result->result == cudaGraphExecUpdateSuccess && i < old->nodes.count; i++)
        node_set_operation(node_at(old, i), &node_at(new, i)->operation);
    object_destroy(new);
    return result->result == cudaGraphExecUpdateSuccess ? cudaSuccess : cudaErrorGraphExecUpdateFailure;
}

static void enqueue_nodes(const Graph *graph, Stream *stream);

static void enqueue_operation(const Operation *operation, Stream *stream) {
    Event *event = object_find(operation->event, OBJECT_EVENT);
    Block *block = memory_find_start(operation->address);
    switch (operation->type) {
    case cudaGraphNodeTypeGraph:
        if (graph_find(operation->child))
            enqueue_nodes(graph_find(operation->child), stream);
        break;
    case cudaGraphNodeTypeEventRecord:
        if (event)
            event_mark(event, stream);
        break;
    case cudaGraphNodeTypeWaitEvent: stream_enqueue(stream, operation, event ? event->ticket : 0, NULL); break;
    case cudaGraphNodeTypeMemAlloc:
    case cudaGraphNodeTypeMemFree:
        if (block)
            block->freed = operation->type == cudaGraphNodeTypeMemFree;
        /* fall through */
    default: stream_enqueue(stream, operation, 0, NULL);
    }
}

static void enqueue_nodes(const Graph *graph, Stream *stream) {
    static uint64_t next_serial = 1;
    uint64_t first_serial = next_serial;
    next_serial += graph->nodes.count;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Operation operation = node_at(graph, i)->operation;
        operation.place = node_at(graph, i)->place;
        operation.place.serial += first_serial;
        operation.place.unordered &= i < 64 ? (UINT64_C(1) << i) - 1 : UINT64_MAX;
        if (operation.place.unordered)
            execution_note_unordered_work();
        if (!node_at(graph, i)->disabled)
            enqueue_operation(&operation, stream);
    }
}

static bool holds_memory_from_last_launch(const Graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Operation *operation = &node_at(graph, i)->operation;
        const Block *block =
            operation->type == cudaGraphNodeTypeMemAlloc ? memory_find_start(operation->address) : NULL;
        if (block && !block->freed)
            return true;
    }
    return false;
}

cudaError_t executable_launch(cudaGraphExec_t executable, cudaStream_t handle) {
    Graph *graph = find_executable(executable);
    TRY(valid_if(graph));
    Stream *stream;
    TRY(stream_find_for_work(&stream, handle));
    if (stream->capture)
        return capture_invalidate(stream->capture, cudaErrorStreamCaptureUnsupported);
    TRY(valid_if(graph->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch || !holds_memory_from_last_launch(graph)));
    if (graph->last_launch && graph->last_launch != stream->last)
        stream_enqueue(stream, &(Operation){.type = cudaGraphNodeTypeWaitEvent}, graph->last_launch, NULL);
    enqueue_nodes(graph, stream);
    graph->last_launch = stream->last;
    return cudaSuccess;
}

cudaError_t executable_upload(cudaGraphExec_t executable, cudaStream_t handle) {
    Stream *stream;
    TRY(valid_if(find_executable(executable)));
    return stream_find_for_work(&stream, handle);
}
