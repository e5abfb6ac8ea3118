/* destroyed-handle. The driver may crash on such a handle, so the finding is sent first. One that cudaguard has never
 * seen may have been made out of its sight: that finding is withdrawn unless the call crashes or rejects it. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

static void report(Call *call, int argument, uintptr_t value, ResourceKind kind, const Handle *handle) {
    Draft *draft = draft_of(call, RULE_DESTROYED_HANDLE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){call->function->name, argument}, "%s gets " NAMED ", %s that %s",
              call_does(call, API_LAUNCH) ? "a launch" : call->function->name, value, kind_text(kind),
              handle ? "has been destroyed" : "was never created");
    if (handle)
        draft_story(draft, &handle->resource);
    draft_send(draft);
}

static void check_handle(Call *call, int argument, uintptr_t value, ResourceKind kind, const Handle *handle) {
    if (handle_is_live(handle) || call->unproven || call->explained)
        return;
    report(call, argument, value, kind, handle);
    if (!handle) {
        call->unproven = call->finding;
        call->explained = false;
    }
}

void check_handles(Call *call) {
    if (call->has_stream && call->stream_value > (uintptr_t)cudaStreamPerThread)
        check_handle(call, call_argument(call, ARG_STREAM), call->stream_value, RESOURCE_STREAM, call->stream);
    for (int i = call_argument(call, ARG_EVENT) - 1; i >= 0 && i < call->entry->parameter_count; i++) {
        uintptr_t value = call_value_at(call, i);
        if (call->function->parameters[i].role == ARG_EVENT)
            check_handle(call, i + 1, value, RESOURCE_EVENT, handle_find(value, RESOURCE_EVENT));
    }
}

void check_failed_handle(Call *call) {
    if (call_does(call, API_DESTROY_STREAM) && call->stream_value <= (uintptr_t)cudaStreamPerThread)
        report(call, 1, call->stream_value, RESOURCE_STREAM, NULL);
}

/* To tell CUPTI of a call, a static runtime first has the driver look into the call's stream. */
void check_unreported_crash(StackId stack, const uintptr_t *words, size_t count) {
    const Handle *stream = NULL;
    for (size_t i = 0; i < count && (!stream || handle_is_live(stream)); i++)
        stream = handle_find(words[i], RESOURCE_STREAM);
    bool is_known = stream && !handle_is_live(stream);
    Draft *draft = draft_at(stack, RULE_DESTROYED_HANDLE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){0}, "this call crashes in the driver, %s",
              is_known ? "on a stream that has been destroyed" : "as it does on a stream that was never created");
    if (is_known)
        draft_story(draft, &stream->resource);
    draft_send(draft);
}
