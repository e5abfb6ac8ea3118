/* An event's time is the host's when its stream reaches it. */
#include "interposer/simulator/core/streams.h"

#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/contexts.h"

#include <time.h>

static const Operation nothing = {.type = cudaGraphNodeTypeEmpty};

static void dispose_event(void *event) {
    list_clear(&((Event *)event)->frontier);
}

static cudaError_t find_event(Event **event, cudaEvent_t handle) {
    *event = object_find(handle, OBJECT_EVENT);
    return *event ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t event_create(cudaEvent_t *handle, unsigned flags) {
    TRY(valid_if(handle && flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)));
    TRY(valid_if(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming));
    Event *event = object_create(OBJECT_EVENT, sizeof *event, context_current(), dispose_event);
    event->flags = flags;
    *handle = object_handle(event);
    return cudaSuccess;
}

void event_note_time(cudaEvent_t handle) {
    Event *event = object_find(handle, OBJECT_EVENT);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (event)
        event->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void event_mark(Event *event, Stream *stream) {
    stream_enqueue(stream, &(Operation){.type = cudaGraphNodeTypeEventRecord, .event = object_handle(event)}, 0, NULL);
    event->ticket = stream->last;
    event->recorded = true;
    event->capture_id = 0;
}

cudaError_t event_record(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
    Event *event;
    Stream *stream;
    TRY(find_event(&event, handle));
    TRY(valid_if(flags <= cudaEventRecordExternal));
    TRY(stream_find_for_work(&stream, stream_handle));
    if (event->object.context != stream->object.context)
        return cudaErrorInvalidResourceHandle;
    if (flags == cudaEventRecordExternal && !stream->capture)
        return cudaErrorIllegalState;
    if (flags == cudaEventRecordExternal)
        capture_append(stream, &(Operation){.type = cudaGraphNodeTypeEventRecord, .event = handle});
    else if (stream->capture)
        capture_record(stream, event);
    else
        event_mark(event, stream);
    return cudaSuccess;
}

cudaError_t event_await(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags) {
    Event *event;
    Stream *stream;
    TRY(find_event(&event, handle));
    TRY(valid_if(flags <= cudaEventWaitExternal));
    TRY(stream_find_for_work(&stream, stream_handle));
    if (flags == cudaEventWaitExternal && !stream->capture)
        return cudaErrorIllegalState;
    if (flags == cudaEventWaitExternal)
        capture_append(stream, &(Operation){.type = cudaGraphNodeTypeWaitEvent, .event = handle});
    else if (stream->capture || event->capture_id)
        return capture_join(stream, event);
    else
        stream_enqueue(stream, &nothing, event->ticket, NULL);
    return cudaSuccess;
}

static cudaError_t find_uncaptured(Event **event, cudaEvent_t handle) {
    TRY(find_event(event, handle));
    return capture_forbid_event(*event);
}

cudaError_t event_synchronize(cudaEvent_t handle) {
    Event *event;
    TRY(find_uncaptured(&event, handle));
    TRY(capture_forbid_unsafe_call());
    work_finish(event->ticket);
    return cudaSuccess;
}

cudaError_t event_query(cudaEvent_t handle) {
    Event *event;
    TRY(find_uncaptured(&event, handle));
    TRY(capture_forbid_unsafe_call());
    return work_advance(event->ticket) ? cudaSuccess : cudaErrorNotReady;
}

static cudaError_t find_timed(Event **event, cudaEvent_t handle) {
    TRY(find_uncaptured(event, handle));
    bool has_time = (*event)->recorded && !((*event)->flags & cudaEventDisableTiming);
    return has_time ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t event_elapsed(float *milliseconds, cudaEvent_t start_handle, cudaEvent_t end_handle) {
    Event *start, *end;
    TRY(valid_if(milliseconds));
    TRY(find_timed(&start, start_handle));
    TRY(find_timed(&end, end_handle));
    if (start->object.context != end->object.context)
        return cudaErrorInvalidResourceHandle;
    if (!work_is_complete(start->ticket) || !work_is_complete(end->ticket))
        return cudaErrorNotReady;
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    return cudaSuccess;
}
