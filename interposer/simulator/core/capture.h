/* Stream capture: streams that add nodes to a graph instead of doing work, and the calls that this forbids. A forbidden
 * call fails and spoils the capture, which then refuses all work until it is ended. */
#ifndef INTERPOSER_SIMULATOR_CORE_CAPTURE_H
#define INTERPOSER_SIMULATOR_CORE_CAPTURE_H

#include "interposer/simulator/core/streams.h"

typedef struct {
    enum cudaStreamCaptureStatus *status;
    unsigned long long *id;
    cudaGraph_t *graph;
    const cudaGraphNode_t **nodes;
    const void **edge_data;
    size_t *node_count;
} CaptureQuestions;

/* `graph` is NULL for a new one. */
cudaError_t capture_begin(cudaStream_t handle, int mode, cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count);
cudaError_t capture_end(cudaStream_t handle, cudaGraph_t *graph);
cudaError_t capture_describe(cudaStream_t handle, CaptureQuestions questions);
cudaError_t capture_update_frontier(cudaStream_t handle, const cudaGraphNode_t *nodes, size_t count, unsigned flags);
cudaError_t capture_exchange_mode(enum cudaStreamCaptureMode *mode);

void capture_append(Stream *stream, const Operation *operation);
void capture_record(Stream *stream, Event *event);
cudaError_t capture_join(Stream *stream, Event *event);
void capture_drop_stream(Stream *stream);

/* Returns `status`. */
cudaError_t capture_invalidate(Capture *capture, cudaError_t status);
/* Whether the stream may take work now. */
cudaError_t capture_admit(const Stream *stream);
/* For calls such as cudaMalloc, which the modes of the thread and of the captures may forbid. */
cudaError_t capture_forbid_unsafe_call(void);
/* For a call that no graph can hold. */
cudaError_t capture_forbid_stream(cudaStream_t handle);
/* For a wait on a whole context, and on an event. */
cudaError_t capture_forbid_in(const Context *context);
cudaError_t capture_forbid_event(const Event *event);

#endif
