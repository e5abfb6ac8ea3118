/* The four rules on devices. A mismatch shows where memory or a handle is used, but its cause is a missing
 * cudaSetDevice if the thread that made the thing, or the one that uses it, had not selected a device. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

/* What has been said of a thread that selected no device. */
static FindingId *finding_of(const Unselected *first) {
    static FindingId findings[UNSELECTED_KEPT + 1];
    return &findings[first - process.unselected];
}

static bool is_programs(StackId stack) {
    return module_of_caller(stack).owner == OWNER_PROGRAM;
}

static void describe_unselected(Draft *draft, const Unselected *first, int device, StackId selection) {
    draft_say(draft, (ChannelSubject){first->function->name, 0},
              "a new thread works on device 0, the default, although the program selects device %d", device);
    draft_note(draft, selection, "this selects device %d, but only for the thread that calls it", device);
    draft->finding.thread = first->thread;
    draft->finding.device = 0;
}

static void warn_of_thread(const Unselected *first, int device, StackId selection) {
    if (first->is_main || first->selected_later || *finding_of(first) || !is_programs(first->stack))
        return;
    Draft *draft = draft_at(first->stack, RULE_THREAD_WITHOUT_SET_DEVICE, SEVERITY_WARNING);
    if (draft)
        describe_unselected(draft, first, device, selection);
    *finding_of(first) = draft ? draft_send(draft) : UINT32_MAX;
}

static void note_early_creation(Call *call, const Unselected *first) {
    ApiAction action = first->function->action;
    if ((action != API_ALLOCATE && action != API_CREATE_STREAM && action != API_CREATE_EVENT) || *finding_of(first) ||
        !is_programs(first->stack) || call_owner(call) != OWNER_PROGRAM)
        return;
    Draft *draft = draft_at(first->stack, RULE_ALLOC_BEFORE_SET_DEVICE, SEVERITY_NOTE);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){first->function->name, 1},
              CHANNEL_NAME("this") " is created on device 0, the default, before its thread selects a device");
    draft_note(draft, call->stack, "the thread selects device %d here", (int)call_value(call, ARG_DEVICE));
    draft_send(draft);
}

/* Runs before every call, and after one that selected a device but before the tracker has heard of it. */
void check_selection(Call *call) {
    const Thread *thread = call->thread;
    const Unselected *own =
        thread->unselected && !thread->has_selected ? &process.unselected[thread->unselected] : NULL;
    if (!call->has_returned) {
        if (own && process.other_device)
            warn_of_thread(own, process.other_device, process.other_selection);
        return;
    }
    if (!call_does(call, API_SET_DEVICE) || call->sees_one_gpu)
        return;
    int device = (int)call_value(call, ARG_DEVICE);
    if (own)
        note_early_creation(call, own);
    for (int i = 1; device != 0 && !process.other_device && i <= process.unselected_count; i++)
        if (&process.unselected[i] != own)
            warn_of_thread(&process.unselected[i], device, call_stack(call));
}

static void blame_thread(Call *call, const Unselected *first, const Resource *resource) {
    Draft *draft = draft_at(first->stack, RULE_THREAD_WITHOUT_SET_DEVICE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_escalate(draft, SEVERITY_WARNING);
    describe_unselected(draft, first, process.other_device, process.other_selection);
    draft_story(draft, resource);
    draft_note(draft, call_stack(call), "%s then uses it on device %d", work_text(call).text, call->thread->device);
    *finding_of(first) = draft_send(draft);
}

static void blame_creation(Call *call, const Unselected *first, const Resource *resource, int device) {
    Draft *draft = draft_at(resource->created, RULE_ALLOC_BEFORE_SET_DEVICE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_escalate(draft, SEVERITY_NOTE);
    if (!draft->finding.supersedes)
        draft->finding.supersedes = *finding_of(first);
    draft_say(draft, (ChannelSubject){resource->creator->name, 1},
              CHANNEL_NAME("this") " is created on device 0 before a device is selected, and then used on device %d",
              device);
    draft_note(draft, first->selected_later ? first->selection : process.other_selection, "a device is selected here");
    draft_note(draft, call_stack(call), "%s uses it on device %d", work_text(call).text, device);
    draft->finding.thread = first->thread;
    draft->finding.device = 0;
    draft_send(draft);
}

/* Reports the missing cudaSetDevice behind a resource's use on `device`, if there is one. */
static bool blame_selection(Call *call, const Resource *resource, int device) {
    const Thread *thread = call->thread;
    const Unselected *maker = resource->unselected ? &process.unselected[resource->unselected] : NULL;
    const Unselected *user =
        thread->has_selected || !thread->unselected ? NULL : &process.unselected[thread->unselected];
    if (maker && is_programs(resource->created) && (maker->is_main || maker->selected_later))
        blame_creation(call, maker, resource, device);
    else if (maker && is_programs(resource->created))
        blame_thread(call, maker, resource);
    else if (user && !user->is_main && device == 0 && is_programs(user->stack))
        blame_thread(call, user, resource);
    else
        return false;
    call->explained = true;
    return true;
}

static bool is_elsewhere(const Resource *resource, int device) {
    return !resource->releaser && device != ANY_DEVICE && resource->device != ANY_DEVICE && resource->device != device;
}

static void report_handle(Call *call, const Handle *handle, int device, ApiRole role) {
    if (blame_selection(call, &handle->resource, device))
        return;
    Draft *draft = draft_of(call, RULE_WRONG_DEVICE_HANDLE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, role), "%s on device %d gets " NAMED ", which is %s", work_text(call).text,
              device, handle->resource.range.start, resource_text(&handle->resource).text);
    draft_story(draft, &handle->resource);
    draft_send(draft);
}

/* The driver can launch in the context of whichever stream it is given, so there only a failure tells. */
void check_handle_devices(Call *call) {
    if ((call->function->family == API_DRIVER) != call->has_returned || call->sees_one_gpu)
        return;
    const Handle *stream = call->stream && call->stream_value > (uintptr_t)cudaStreamPerThread ? call->stream : NULL;
    if (call_does(call, API_LAUNCH) && stream && is_elsewhere(&stream->resource, call->thread->device))
        report_handle(call, stream, call->thread->device, ARG_STREAM);
    if (!call_does(call, API_RECORD_EVENT))
        return;
    const Handle *event = handle_find(call_value(call, ARG_EVENT), RESOURCE_EVENT);
    int device = stream ? stream->resource.device : call->thread->device;
    if (!event || !is_elsewhere(&event->resource, device))
        return;
    bool is_streams_fault = stream && stream->resource.unselected && event->resource.device == call->thread->device;
    if (!is_streams_fault || !blame_selection(call, &stream->resource, event->resource.device))
        report_handle(call, event, device, ARG_EVENT);
}

static bool is_foreign_memory(const Allocation *allocation, int device) {
    return allocation && allocation->space == SPACE_DEVICE && is_elsewhere(&allocation->resource, device);
}

static bool is_reachable(const Allocation *allocation, int device) {
    if (allocation->source == SOURCE_STREAM_ORDERED || allocation->source == SOURCE_GRAPH)
        return process.pools_are_shared || allocation->source == SOURCE_GRAPH;
    return process.peers[device] >> allocation->resource.device & 1;
}

static void check_argument(Call *call, const Use *use, int device) {
    const Allocation *allocation = use->allocation;
    if (!is_foreign_memory(allocation, device) || is_reachable(allocation, device) ||
        (use->touch.in_field && call_owner(call) != OWNER_PROGRAM) ||
        blame_selection(call, &allocation->resource, device))
        return;
    Draft *draft = draft_of(call, RULE_WRONG_DEVICE_PTR, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, subject_of_use(call, use), "%s runs on device %d, but " NAMED "%s is memory of device %d%s",
              work_text(call).text, device, use->touch.address, field_text(use).text, allocation->resource.device,
              process.peers[allocation->resource.device] >> device & 1
                  ? ", and peer access is enabled only the other way"
                  : "");
    draft_story(draft, &allocation->resource);
    draft_send(draft);
}

static void check_peer_side(Call *call, const Use *use) {
    int named = (int)call_operand(call, use->touch.mode == TOUCH_WRITES ? ARG_DST_DEVICE_ID : ARG_SRC_DEVICE_ID);
    Draft *draft =
        is_foreign_memory(use->allocation, named) ? draft_of(call, RULE_WRONG_DEVICE_PTR, SEVERITY_ERROR) : NULL;
    if (!draft)
        return;
    draft_say(draft, subject_of_use(call, use), "%s names device %d for " NAMED ", which is memory of device %d",
              call->function->name, named, use->touch.address, use->allocation->resource.device);
    draft_story(draft, &use->allocation->resource);
    draft_send(draft);
}

void check_pointer_devices(Call *call) {
    if (!process.other_device && !call_has_operand(call, ARG_DST_DEVICE_ID))
        return;
    int device = call_device(call);
    if (call->function->family == API_DRIVER && call->stream && call->stream->resource.creator && device != ANY_DEVICE)
        device = call->stream->resource.device;
    for (const Use *use = call->uses; use < call->uses + call->use_count && !call->sees_one_gpu; use++) {
        if (call_does(call, API_LAUNCH))
            check_argument(call, use, device);
        else if (call_has_operand(call, ARG_DST_DEVICE_ID) && !call->explained)
            check_peer_side(call, use);
    }
}
