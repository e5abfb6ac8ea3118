#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/streams.h"

static void report(State *state, Argument pointer, const Work *work, const char *action) {
    Finding *finding = claim(state, (Claim){.rule = RULE_MISSING_SYNC, .subject = pointer.value.region},
                             "%s %s while '%s' may still be %s it", action, describe_pointer(state, pointer),
                             work->name, work->writes ? "writing" : "reading");
    finding_note_at(finding, work->site, "'%s' is enqueued here, and nothing waits for it", work->name);
}

/* Kernels leave the pointers in a struct that they share with the host alone. */
static bool holds_pointer(const State *state, Value address) {
    const Object *object = state_find(state, address.region);
    for (uint32_t i = 0; object && i < object->count; i++)
        if (term_equal(object->bindings[i].offset, address.term))
            return object->bindings[i].value.kind == VALUE_POINTER;
    return false;
}

static bool check_host_access(const HostAccess *access) {
    State *state = access->state;
    const Work *work = streams_conflict(state, access->pointer.value, false, access->writes);
    if (!work || (!access->writes && holds_pointer(state, access->pointer.value)))
        return false;
    report(
        state, access->pointer, work,
        describe(state, "%s %s", access->through ? access->through : "host code", access->writes ? "writes" : "reads"));
    return true;
}

/* CUDA's own functions wait for the device, except on stream-ordered memory. A project's pool does not. */
static bool check_release(const Release *release) {
    State *state = release->call->state;
    const Region *region = value_region(release->pointer.value);
    bool is_stream_ordered = region && region->api && region->api->flags & API_ASYNC;
    bool is_pinned_pool =
        release->space == SPACE_PINNED && release->call->api && release->call->api->family == API_LIBRARY;
    if (!region || call_has(release->call, API_ASYNC) ||
        (release->space != SPACE_HOST && !is_stream_ordered && !is_pinned_pool))
        return false;
    const Work *work = streams_conflict(state, release->pointer.value, true, true);
    if (work)
        report(state, release->pointer, work, describe(state, "%s releases", release->releaser));
    return false;
}

const Check missing_sync = {.host_access = check_host_access, .release = check_release};
