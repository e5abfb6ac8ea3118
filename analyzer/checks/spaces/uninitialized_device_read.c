#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/memory.h"

/* A kernel may write through any pointer that the device has been told. */
static bool is_stored_on_device(const State *state, const Region *region) {
    for (uint32_t i = 0; i < state->object_count; i++) {
        const Object *holder = state->objects[i];
        bool is_on_device = holder->region->space > SPACE_HOST || holder->traits.used_as_device.location;
        for (uint32_t k = 0; is_on_device && k < holder->count; k++)
            if (value_region(holder->bindings[k].value) == region)
                return true;
    }
    return false;
}

/* Between two calls of a life, its real users may make others. */
static bool has_whole_history(const State *state, const Region *region) {
    return state->engine->root_kind != ROOT_LIFE ||
           context_root(region->origin.context) == context_root(current_site(state).context);
}

static bool check_device_access(const DeviceAccess *access) {
    State *state = access->call->state;
    Region *region = value_region(access->pointer.value);
    if (!access->launch || !access->access->uses_old_contents || !access_is_certain(access) ||
        access->launch->summary->is_partial || !region || region->kind != REGION_CUDA ||
        region->space != SPACE_DEVICE || region->has_owner || !region->api || region->api->family == API_LIBRARY)
        return false;
    Traits traits = state_traits(state, region);
    if (traits.life != LIFE_LIVE || traits.escaped || value_is_null(traits.size) ||
        !memory_is_blank(state, access->pointer.value) || g_ptr_array_find(access->launch->filled, region, NULL) ||
        is_stored_on_device(state, region) || !has_whole_history(state, region))
        return false;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_UNINITIALIZED_DEVICE_READ, .subject = region, .only_if_certain = true},
              "%s reads %s, which nothing has written", describe_user(access), describe_accessed(access));
    note_kernel_access(finding, access);
    note_origin(finding, region);
    return false;
}

const Check uninitialized_device_read = {.device_access = check_device_access};
