/* Entry points for streams, events and capture. */
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/capture.h"

/* Answers with an expression of `found`, the stream behind the handle. */
#define ABOUT_STREAM(handle, place, value)                                                                             \
    __extension__({                                                                                                    \
        Stream *found;                                                                                                 \
        THEN(stream_find(&found, handle), ANSWER(place, value));                                                       \
    })

typedef enum cudaStreamCaptureStatus Status;
typedef const cudaGraphNode_t *Nodes;

static cudaError_t get_attribute(cudaStream_t stream, int attribute, cudaStreamAttrValue *value) {
    cudaStreamAttrValue *stored;
    TRY(stream_attribute(stream, attribute, &stored));
    return ANSWER(value, *stored);
}

static cudaError_t set_attribute(cudaStream_t stream, int attribute, const cudaStreamAttrValue *value) {
    cudaStreamAttrValue *stored;
    TRY(valid_if(value));
    TRY(stream_attribute(stream, attribute, &stored));
    *stored = *value;
    return cudaSuccess;
}

static cudaError_t copy_attributes(cudaStream_t to, cudaStream_t from) {
    for (int attribute = 1; attribute < STREAM_ATTRIBUTE_COUNT; attribute++) {
        cudaStreamAttrValue value;
        TRY(get_attribute(from, attribute, &value));
        TRY(set_attribute(to, attribute, &value));
    }
    return cudaSuccess;
}

// clang-format off
RUNTIME(cudaStreamCreate, CONTEXT, (cudaStream_t *stream), stream_create(stream, 0, 0))
BOTH(cudaStreamCreateWithFlags, cuStreamCreate, CONTEXT, (cudaStream_t *stream, unsigned flags), stream_create(stream, flags, 0))
BOTH(cudaStreamCreateWithPriority, cuStreamCreateWithPriority, CONTEXT, (cudaStream_t *stream, unsigned flags, int priority), stream_create(stream, flags, priority))
BOTH(cudaStreamDestroy, cuStreamDestroy_v2, CONTEXT, (cudaStream_t stream), stream_destroy(stream))
BOTH(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange, CONTEXT, (int *least, int *greatest), stream_priority_range(least, greatest))
BOTH_STREAMED(cudaStreamSynchronize, cuStreamSynchronize, (cudaStream_t stream), stream_synchronize(stream))
BOTH_STREAMED(cudaStreamQuery, cuStreamQuery, (cudaStream_t stream), stream_query(stream))
BOTH_STREAMED(cudaStreamGetFlags, cuStreamGetFlags, (cudaStream_t stream, unsigned *flags), THEN(capture_forbid_stream(stream), ABOUT_STREAM(stream, flags, found->flags)))
BOTH_STREAMED(cudaStreamGetPriority, cuStreamGetPriority, (cudaStream_t stream, int *priority), ABOUT_STREAM(stream, priority, found->priority))
BOTH_STREAMED(cudaStreamGetId, cuStreamGetId, (cudaStream_t stream, uint64_t *id), THEN(capture_forbid_stream(stream), ABOUT_STREAM(stream, id, found->id)))
BOTH_STREAMED(cudaStreamGetDevice, cuStreamGetDevice, (cudaStream_t stream, int *device), THEN(capture_forbid_stream(stream), ABOUT_STREAM(stream, device, found->object.context->device)))
DRIVER_STREAMED(cuStreamGetCtx, ptsz, (cudaStream_t stream, void **context), ABOUT_STREAM(stream, context, object_handle(found->object.context)))
BOTH_STREAMED(cudaStreamGetAttribute, cuStreamGetAttribute, (cudaStream_t stream, int attribute, cudaStreamAttrValue *value), get_attribute(stream, attribute, value))
BOTH_STREAMED(cudaStreamSetAttribute, cuStreamSetAttribute, (cudaStream_t stream, int attribute, const cudaStreamAttrValue *value), set_attribute(stream, attribute, value))
BOTH_STREAMED(cudaStreamCopyAttributes, cuStreamCopyAttributes, (cudaStream_t to, cudaStream_t from), copy_attributes(to, from))
BOTH_STREAMED(cudaLaunchHostFunc, cuLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data), stream_call_host(stream, (HostCall){.function = function, .data = data}))
BOTH_STREAMED(cudaLaunchHostFunc_v2, cuLaunchHostFunc_v2, (cudaStream_t stream, cudaHostFn_t function, void *data, IGNORED unsigned sync_mode), stream_call_host(stream, (HostCall){.function = function, .data = data}))
BOTH_STREAMED(cudaStreamAddCallback, cuStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
              THEN(valid_if(flags == 0), stream_call_host(stream, (HostCall){NULL, callback, stream, data})))

RUNTIME(cudaEventCreate, CONTEXT, (cudaEvent_t *event), event_create(event, 0))
BOTH(cudaEventCreateWithFlags, cuEventCreate, CONTEXT, (cudaEvent_t *event, unsigned flags), event_create(event, flags))
BOTH(cudaEventDestroy, cuEventDestroy_v2, CONTEXT, (cudaEvent_t event), object_destroy_handle(event, OBJECT_EVENT, cudaErrorInvalidResourceHandle))
BOTH(cudaEventSynchronize, cuEventSynchronize, CONTEXT, (cudaEvent_t event), event_synchronize(event))
BOTH(cudaEventQuery, cuEventQuery, CONTEXT, (cudaEvent_t event), event_query(event))
BOTH(cudaEventElapsedTime, cuEventElapsedTime, CONTEXT, (float *milliseconds, cudaEvent_t start, cudaEvent_t end), event_elapsed(milliseconds, start, end))
BOTH(cudaEventElapsedTime_v2, cuEventElapsedTime_v2, CONTEXT, (float *milliseconds, cudaEvent_t start, cudaEvent_t end), event_elapsed(milliseconds, start, end))
BOTH_STREAMED(cudaEventRecord, cuEventRecord, (cudaEvent_t event, cudaStream_t stream), event_record(event, stream, 0))
BOTH_STREAMED(cudaEventRecordWithFlags, cuEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags), event_record(event, stream, flags))
BOTH_STREAMED(cudaStreamWaitEvent, cuStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), event_await(stream, event, flags))

BOTH_STREAMED(cudaStreamBeginCapture, cuStreamBeginCapture_v2, (cudaStream_t stream, int mode), capture_begin(stream, mode, NULL, NULL, 0))
BOTH_STREAMED(cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph, (cudaStream_t stream, cudaGraph_t graph, Nodes nodes, IGNORED const void *edges, size_t count, int mode),
              THEN(valid_if(graph), capture_begin(stream, mode, graph, nodes, count)))
BOTH_STREAMED(cudaStreamEndCapture, cuStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), capture_end(stream, graph))
BOTH_STREAMED(cudaStreamIsCapturing, cuStreamIsCapturing, (cudaStream_t stream, Status *status), capture_describe(stream, (CaptureQuestions){.status = status}))
BOTH(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, DRIVER, (enum cudaStreamCaptureMode *mode), capture_exchange_mode(mode))

/* CUDA 13 gave the plain names the edge data that CUDA 12 has under _v2 and _v3. */
RUNTIME_STREAMED(cudaStreamGetCaptureInfo, ptsz, (cudaStream_t stream, Status *status, unsigned long long *id, cudaGraph_t *graph, Nodes *nodes, const void **edges, size_t *count),
                 capture_describe(stream, is_cuda_12() ? (CaptureQuestions){.status = status, .id = id} : (CaptureQuestions){status, id, graph, nodes, edges, count}))
BOTH_STREAMED(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2, (cudaStream_t stream, Status *status, unsigned long long *id, cudaGraph_t *graph, Nodes *nodes, size_t *count),
              capture_describe(stream, (CaptureQuestions){status, id, graph, nodes, NULL, count}))
BOTH_STREAMED(cudaStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v3, (cudaStream_t stream, Status *status, unsigned long long *id, cudaGraph_t *graph, Nodes *nodes, const void **edges, size_t *count),
              capture_describe(stream, (CaptureQuestions){status, id, graph, nodes, edges, count}))
RUNTIME_STREAMED(cudaStreamUpdateCaptureDependencies, ptsz, (cudaStream_t stream, Nodes nodes, size_t count_in_12, size_t count, unsigned flags),
                 is_cuda_12() ? capture_update_frontier(stream, nodes, count_in_12, (unsigned)count) : capture_update_frontier(stream, nodes, count, flags))
BOTH_STREAMED(cudaStreamUpdateCaptureDependencies_v2, cuStreamUpdateCaptureDependencies_v2, (cudaStream_t stream, Nodes nodes, IGNORED const void *edges, size_t count, unsigned flags),
              capture_update_frontier(stream, nodes, count, flags))
// clang-format on
