#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/streams.h"

static bool is_captured_stream_blocking(const State *state) {
    Region *stream = value_region(state->process.capture_stream);
    return stream && stream->kind == REGION_STREAM && !state_traits(state, stream).non_blocking;
}

static ApiCaptureCall circumstances(const Call *call, Argument stream) {
    const State *state = call->state;
    const Process *process = &state->process;
    const Region *named = value_region(stream.value), *captured = value_region(process->capture_stream);
    Region *freed = call_is(call, API_FREE) ? value_region(call_argument(call, ARG_POINTER).value) : NULL;
    Argument event = call_argument(call, ARG_EVENT);
    return (ApiCaptureCall){
        .is_restricted = process->capture_mode != CAPTURE_RELAXED && !state->thread.relaxed_capture,
        .in_captured_stream = stream.is_present && value_equal(stream.value, process->capture_stream),
        .in_other_stream = named && captured && named != captured && named->kind == REGION_STREAM &&
                           captured->kind == REGION_STREAM && !process->capture_has_spread,
        .in_legacy_stream = stream_is_default(stream.value) && is_captured_stream_blocking(state),
        .has_captured_event = event.is_present && value_equal(event.value, process->captured_event),
        .frees_older_memory = freed && freed->kind == REGION_CUDA && freed->id < process->capture_first_region &&
                              !state_traits(state, freed).escaped};
}

static bool check_call(const Call *call) {
    static const char *const FAULTS[] = {[CAPTURE_MODE_FORBIDS] = "is not allowed while a stream is being captured",
                                         [CAPTURE_CANNOT_WAIT] = "waits for a stream that is being captured",
                                         [CAPTURE_CANNOT_RECORD] =
                                             "cannot be recorded in the graph that is being captured"};
    bool is_launch = call->instruction->opcode == IR_LAUNCH;
    const ApiFunction *api = is_launch ? api_find("cudaLaunchKernel") : call->api;
    if (!call->state->process.capture.location || !api ||
        (call_is(call, API_FREE) && value_is_null(call_argument(call, ARG_POINTER).value)))
        return false;
    Argument stream =
        is_launch ? call_stream(call, call_argument_at(call, IR_LAUNCH_STREAM)) : call_argument(call, ARG_STREAM);
    ApiCaptureFault fault = api_capture_fault(api, circumstances(call, stream));
    if (fault == CAPTURE_ALLOWS)
        return false;
    Finding *finding =
        claim(call->state, (Claim){.rule = RULE_ILLEGAL_IN_CAPTURE}, "%s %s", describe_call(call), FAULTS[fault]);
    finding_note_at(finding, call->state->process.capture, "the capture begins here");
    return true;
}

const Check illegal_in_capture = {.call = check_call};
