#include "analyzer/checks/common/describe.h"

#include "analyzer/engine/state/facts.h"

#include <inttypes.h>
#include <string.h>

const char *describe(const State *state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_copy(&state->engine->arena, text, strlen(text) + 1);
}

static const char *quoted_or(const State *state, Argument argument, const char *otherwise) {
    const Region *region = value_region(argument.value);
    const char *name = argument.operand->text;
    if (!name && region && region->kind != REGION_LITERAL)
        name = region->name;
    return name ? describe(state, "'%s'", name) : otherwise;
}

const char *describe_pointer(const State *state, Argument pointer) {
    return quoted_or(state, pointer, "a pointer");
}

const char *describe_handle(const State *state, Argument handle, RegionKind kind) {
    const char *noun = kind == REGION_STREAM  ? "stream"
                       : kind == REGION_EVENT ? "event"
                                              : strchr(describe_resource(handle.value.region), ' ') + 1;
    const char *name = quoted_or(state, handle, NULL);
    return name ? describe(state, "%s %s", noun, name) : describe(state, "the %s", noun);
}

const char *describe_accessed(const DeviceAccess *access) {
    if (!access->pointer.operand->text && access->access && access->access->text)
        return describe(access->call->state, "'%s'", access->access->text);
    return describe_pointer(access->call->state, access->pointer);
}

const char *describe_user(const DeviceAccess *access) {
    return access->launch ? describe(access->call->state, "kernel '%s'", access->user) : access->user;
}

const char *describe_call(const Call *call) {
    if (call->instruction->opcode == IR_LAUNCH && call->callee)
        return describe(call->state, "the launch of '%s'", call->callee->name);
    if (call->api)
        return call->api->name;
    return call->callee && call->callee->owner && call->callee->owner->template_name
               ? call->callee->owner->template_name
               : call_name(call);
}

const char *describe_resource(const Region *region) {
    static const char *const SPACES[] = {[SPACE_UNKNOWN] = "memory",         [SPACE_HOST] = "pageable host memory",
                                         [SPACE_DEVICE] = "device memory",   [SPACE_PINNED] = "pinned memory",
                                         [SPACE_MANAGED] = "managed memory", [SPACE_ARRAY] = "a CUDA array"};
    switch (region->kind) {
    case REGION_STREAM: return "a stream";
    case REGION_EVENT: return "an event";
    case REGION_HANDLE: return api_handle_made_by(region->api)->noun;
    case REGION_LOCAL: return "the host's stack";
    case REGION_LITERAL: return "a string literal";
    case REGION_GLOBAL:
        return region->space == SPACE_HOST ? "a global variable of the host" : "a variable of the device";
    default: return SPACES[region->space];
    }
}

const char *describe_memory(const State *state, Value pointer) {
    bool is_registered = pointer.region->space == SPACE_HOST && state_space(state, pointer) == SPACE_PINNED;
    return is_registered ? "registered host memory" : describe_resource(pointer.region);
}

const char *describe_device(const State *state, Term device) {
    device = facts_simplify(state, device);
    return device.sum ? "another device" : describe(state, "device %" PRId64, device.constant);
}

const char *describe_releaser(const Region *region) {
    bool is_driver = region->api && region->api->family == API_DRIVER;
    if (region->kind == REGION_HANDLE)
        return api_handle_made_by(region->api)->destroyer;
    if (region->has_owner || !region->maker || (region->api && region->api->family == API_LIBRARY))
        return NULL;
    if (region->kind == REGION_STREAM)
        return is_driver ? "cuStreamDestroy" : "cudaStreamDestroy";
    if (region->kind == REGION_EVENT)
        return is_driver ? "cuEventDestroy" : "cudaEventDestroy";
    switch (region_release_space(region)) {
    case SPACE_DEVICE:
    case SPACE_MANAGED: return is_driver ? "cuMemFree" : "cudaFree";
    case SPACE_PINNED: return is_driver ? "cuMemFreeHost" : "cudaFreeHost";
    case SPACE_ARRAY: return is_driver ? "cuArrayDestroy" : "cudaFreeArray";
    case SPACE_HOST: return g_str_equal(region->maker, "new") ? "delete" : api_find(region->maker) ? "free" : NULL;
    default: return NULL;
    }
}

void note_origin(Finding *finding, const Region *region) {
    bool is_variable = region->kind == REGION_LOCAL || region->kind == REGION_GLOBAL;
    bool is_handle = region->kind >= REGION_STREAM;
    if (region->is_guess)
        finding->severity = MIN(finding->severity, SEVERITY_WARNING);
    if (region->holding && region->holding->name && region->maker)
        finding_note_at(finding, region->origin, "'%s' only ever receives such memory, as here from %s",
                        region->holding->name, region->maker);
    else if (is_variable && region->name)
        finding_note_at(finding, region->origin, "'%s' is declared here", region->name);
    else if (!is_variable && region->maker)
        finding_note_at(finding, region->origin, "%s here by %s", is_handle ? "created" : "allocated", region->maker);
}

void note_release(Finding *finding, Traits traits) {
    finding_note_at(finding, traits.released, "released here by %s", traits.releaser);
    const Context *context = traits.released.context;
    if (context && context->call && !context->function->is_implicit)
        finding_note_at(finding, (Site){context->call, context->caller}, "in this call of '%s'",
                        context->function->name);
}

void note_kernel_access(Finding *finding, const DeviceAccess *access) {
    if (access->access)
        finding_note_at(finding, (Site){&access->access->location, NULL}, "the kernel dereferences it here");
}

void note_selection(Finding *finding, const State *state) {
    finding_note_at(finding, state->thread.selected, "the current device is selected here");
}
