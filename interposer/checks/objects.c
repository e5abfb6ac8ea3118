/* destroyed-handle for graphs, textures and surfaces, and use-after-free for what they and CUDA arrays stand on.
 *
 * The driver hands out graphs and arrays that no call shows being made, perhaps at a released one's address. So a
 * finding about those is withdrawn unless the call crashes or rejects the handle. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"

static void report(Call *call, int argument, const Resource *resource, bool is_certain) {
    if (!resource || !resource->releaser || call->unproven || call->explained)
        return;
    bool is_memory = resource->kind == RESOURCE_MEMORY;
    Draft *draft = draft_of(call, is_memory ? RULE_USE_AFTER_FREE : RULE_DESTROYED_HANDLE, SEVERITY_ERROR);
    if (draft) {
        draft_say(draft, (ChannelSubject){call->function->name, argument},
                  "%s gets " CHANNEL_NAME("a handle") ", %s that has been %s", call->function->name,
                  is_memory ? space_text((const Allocation *)resource) : kind_text(resource->kind),
                  is_memory ? "released" : "destroyed");
        draft_story(draft, resource);
        draft_send(draft);
    }
    call->explained = is_certain;
    call->unproven = is_certain ? 0 : call->finding;
}

static void check_object(Call *call, int argument, ResourceKind kind, bool is_certain) {
    report(call, argument, (const Resource *)handle_find(call_value_at(call, argument - 1), kind), is_certain);
}

static void check_memory(Call *call, ApiRole role) {
    report(call, call_operand_argument(call, role), (const Resource *)memory_at(call_operand(call, role)), false);
}

void check_objects(Call *call) {
    if (call_destroys_object(call) || call_does(call, API_LAUNCH_GRAPH))
        check_object(call, 1, call_object_kind(call), true);
    else if (call_does(call, API_INSTANTIATE))
        check_object(call, 2, RESOURCE_GRAPH, false);
    else if (call_has(call, ARG_GRAPH))
        check_object(call, call_argument(call, ARG_GRAPH), RESOURCE_GRAPH, false);
    if (call->work == API_COPY || call_does(call, API_CREATE_TEXTURE) || call_does(call, API_CREATE_SURFACE)) {
        check_memory(call, ARG_POINTER);
        check_memory(call, ARG_DST_ARRAY);
        check_memory(call, ARG_SRC_ARRAY);
    }
}

void check_absent_texture(const Executed *kernel, const Incident *incident) {
    const Handle *handle = handle_find(incident->address, RESOURCE_TEXTURE);
    handle = handle ? handle : handle_find(incident->address, RESOURCE_SURFACE);
    const Allocation *memory = handle_is_live(handle) ? memory_at(handle->memory) : NULL;
    Draft *draft =
        draft_of_submission(kernel->submission, launch_stack(kernel),
                            handle_is_live(handle) ? RULE_USE_AFTER_FREE : RULE_DESTROYED_HANDLE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){0}, "kernel '%s' uses %s %s", kernel->name,
              handle ? kind_text(handle->resource.kind) : "a texture or surface object",
              !handle                  ? "that was never created"
              : handle_is_live(handle) ? "whose memory has been released"
                                       : "that has been destroyed");
    if (handle)
        draft_story(draft, &handle->resource);
    if (memory)
        draft_story(draft, &memory->resource);
    note_access(draft, kernel, incident);
    draft_send(draft);
}
