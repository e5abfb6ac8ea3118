/* A capture starts in one stream and spreads to those that wait for its events. It can end only in that stream, and
 * only once all of its nodes lead there. */
#include "interposer/simulator/core/capture.h"

#include "interposer/simulator/core/graphs.h"
#include "interposer/simulator/core/process.h"

#include <stdlib.h>

struct Capture {
    uint64_t id;
    enum cudaStreamCaptureMode mode;
    const Thread *thread;
    cudaGraph_t graph;
    bool owns_graph, invalidated;
    List streams; /* the first is where it began */
};

static List captures;

/* The events of a capture that has ended or been spoilt are merely invalid. */
static Capture *find_capture(uint64_t id) {
    for (size_t i = 0; i < captures.count; i++) {
        Capture *capture = captures.items[i];
        if (capture->id == id && !capture->invalidated)
            return capture;
    }
    return NULL;
}

cudaError_t capture_invalidate(Capture *capture, cudaError_t status) {
    capture->invalidated = true;
    return status;
}

static bool has_stream_in(const Capture *capture, const Context *context, bool blocking_only) {
    for (size_t i = 0; i < capture->streams.count; i++) {
        const Stream *stream = capture->streams.items[i];
        if (stream->object.context == context && !(blocking_only && stream->flags & cudaStreamNonBlocking))
            return true;
    }
    return false;
}

static cudaError_t invalidate_in(const Context *context, bool blocking_only, cudaError_t refusal) {
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < captures.count; i++)
        if (has_stream_in(captures.items[i], context, blocking_only))
            status = capture_invalidate(captures.items[i], refusal);
    return status;
}

cudaError_t capture_admit(const Stream *stream) {
    if (stream->is_legacy)
        return invalidate_in(stream->object.context, true, cudaErrorStreamCaptureImplicit);
    return stream->capture && stream->capture->invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t capture_forbid_in(const Context *context) {
    return invalidate_in(context, false, cudaErrorStreamCaptureUnsupported);
}

static bool restricts_this_thread(const Capture *capture) {
    if (this_thread.capture_mode == cudaStreamCaptureModeRelaxed || capture->mode == cudaStreamCaptureModeRelaxed)
        return false;
    return capture->thread == &this_thread ||
           (this_thread.capture_mode == cudaStreamCaptureModeGlobal && capture->mode == cudaStreamCaptureModeGlobal);
}

cudaError_t capture_forbid_unsafe_call(void) {
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < captures.count; i++)
        if (restricts_this_thread(captures.items[i]))
            status = capture_invalidate(captures.items[i], cudaErrorStreamCaptureUnsupported);
    return status;
}

cudaError_t capture_forbid_stream(cudaStream_t handle) {
    Stream *stream;
    TRY(stream_find(&stream, handle));
    return stream->capture ? capture_invalidate(stream->capture, cudaErrorStreamCaptureUnsupported) : cudaSuccess;
}

cudaError_t capture_forbid_event(const Event *event) {
    Capture *capture = find_capture(event->capture_id);
    return capture ? capture_invalidate(capture, cudaErrorCapturedEvent) : valid_if(event->capture_id == 0);
}

static bool is_mode(int mode) {
    return mode >= cudaStreamCaptureModeGlobal && mode <= cudaStreamCaptureModeRelaxed;
}

cudaError_t capture_exchange_mode(enum cudaStreamCaptureMode *mode) {
    TRY(valid_if(mode && is_mode((int)*mode)));
    enum cudaStreamCaptureMode previous = this_thread.capture_mode;
    this_thread.capture_mode = *mode;
    *mode = previous;
    return cudaSuccess;
}

static void add_stream(Capture *capture, Stream *stream) {
    stream->capture = capture;
    stream->frontier.count = 0;
    list_append(&capture->streams, stream);
}

cudaError_t capture_begin(cudaStream_t handle, int mode, cudaGraph_t graph, const cudaGraphNode_t *nodes,
                          size_t count) {
    static uint64_t last_id;
    Stream *stream;
    TRY(stream_find(&stream, handle));
    TRY(valid_if(is_mode(mode)));
    if (stream->is_legacy)
        return cudaErrorStreamCaptureUnsupported;
    if (stream->capture)
        return cudaErrorIllegalState;
    Capture model = {++last_id, mode, &this_thread, graph, .owns_graph = !graph};
    TRY(graph ? graph_check_nodes(graph, nodes, count) : graph_create(&model.graph, 0));
    Capture *capture = must_duplicate(&model, sizeof model);
    list_append(&captures, capture);
    add_stream(capture, stream);
    list_merge(&stream->frontier, (void *const *)nodes, count);
    return cudaSuccess;
}

void capture_append(Stream *stream, const Operation *operation) {
    cudaGraphNode_t node;
    const cudaGraphNode_t *after = (const cudaGraphNode_t *)stream->frontier.items;
    if (graph_add_node(&node, stream->capture->graph, after, stream->frontier.count, operation) != cudaSuccess) {
        stream->capture->invalidated = true;
        return;
    }
    stream->frontier.count = 0;
    list_append(&stream->frontier, node);
}

void capture_record(Stream *stream, Event *event) {
    event->capture_id = stream->capture->id;
    event->frontier.count = 0;
    list_merge(&event->frontier, stream->frontier.items, stream->frontier.count);
}

cudaError_t capture_join(Stream *stream, Event *event) {
    if (!event->capture_id)
        return event->recorded ? capture_invalidate(stream->capture, cudaErrorStreamCaptureIsolation) : cudaSuccess;
    Capture *capture = find_capture(event->capture_id);
    TRY(valid_if(capture));
    if (stream->is_legacy)
        return capture_invalidate(capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture) {
        stream->capture->invalidated = true;
        return capture_invalidate(capture, cudaErrorStreamCaptureMerge);
    }
    if (!stream->capture)
        add_stream(capture, stream);
    list_merge(&stream->frontier, event->frontier.items, event->frontier.count);
    return cudaSuccess;
}

static void dissolve(Capture *capture, bool keep_graph) {
    for (size_t i = 0; i < capture->streams.count; i++)
        ((Stream *)capture->streams.items[i])->capture = NULL;
    if (!keep_graph && capture->owns_graph)
        object_destroy_handle(capture->graph, OBJECT_GRAPH, cudaSuccess);
    list_remove(&captures, capture);
    list_clear(&capture->streams);
    free(capture);
}

void capture_drop_stream(Stream *stream) {
    if (stream->capture && stream->capture->streams.items[0] == stream)
        dissolve(stream->capture, false);
    else if (stream->capture)
        list_remove(&stream->capture->streams, stream);
}

/* Whether other streams' last nodes all lead to where the capture began. */
static bool is_joined(const Capture *capture) {
    const Stream *origin = capture->streams.items[0];
    for (size_t i = 1; i < capture->streams.count; i++)
        if (!graph_leads_to(&((const Stream *)capture->streams.items[i])->frontier, &origin->frontier))
            return false;
    return true;
}

static cudaError_t verdict(const Capture *capture) {
    if (capture->mode != cudaStreamCaptureModeRelaxed && capture->thread != &this_thread)
        return cudaErrorStreamCaptureWrongThread;
    if (capture->invalidated || !graph_find(capture->graph))
        return cudaErrorStreamCaptureInvalidated;
    return is_joined(capture) ? cudaSuccess : cudaErrorStreamCaptureUnjoined;
}

cudaError_t capture_end(cudaStream_t handle, cudaGraph_t *graph) {
    Stream *stream;
    TRY(stream_find(&stream, handle));
    Capture *capture = stream->capture;
    if (graph)
        *graph = NULL;
    if (!capture)
        return cudaErrorIllegalState;
    if (capture->streams.items[0] != stream)
        return capture_invalidate(capture, cudaErrorStreamCaptureUnmatched);
    cudaError_t status = verdict(capture);
    if (status == cudaSuccess && graph)
        *graph = capture->graph;
    dissolve(capture, status == cudaSuccess && graph);
    return status;
}

cudaError_t capture_describe(cudaStream_t handle, CaptureQuestions questions) {
    Stream *stream;
    TRY(stream_find(&stream, handle));
    for (size_t i = 0; stream->is_legacy && i < captures.count; i++)
        if (has_stream_in(captures.items[i], stream->object.context, true))
            return cudaErrorStreamCaptureImplicit;
    const Capture *capture = stream->capture;
    if (!capture || capture->invalidated)
        return ANSWER(questions.status, capture ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusNone);
    (void)ANSWER(questions.id, capture->id);
    (void)ANSWER(questions.graph, capture->graph);
    (void)ANSWER(questions.nodes, (const cudaGraphNode_t *)stream->frontier.items);
    (void)ANSWER(questions.edge_data, NULL);
    (void)ANSWER(questions.node_count, stream->frontier.count);
    return ANSWER(questions.status, cudaStreamCaptureStatusActive);
}

cudaError_t capture_update_frontier(cudaStream_t handle, const cudaGraphNode_t *nodes, size_t count, unsigned flags) {
    Stream *stream;
    TRY(stream_find_for_work(&stream, handle));
    if (!stream->capture)
        return cudaErrorIllegalState;
    TRY(graph_check_nodes(stream->capture->graph, nodes, count));
    if (flags == cudaStreamSetCaptureDependencies)
        stream->frontier.count = 0;
    list_merge(&stream->frontier, (void *const *)nodes, count);
    return cudaSuccess;
}
