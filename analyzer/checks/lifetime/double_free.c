#include "analyzer/checks/common/describe.h"

static bool is_host_function(const char *releaser) {
    return g_str_equal(releaser, "free") || g_str_equal(releaser, "delete") || g_str_equal(releaser, "std::vector");
}

static bool check_release(const Release *release) {
    State *state = release->call->state;
    Region *region = value_region(release->pointer.value);
    Traits traits = region ? state_traits(state, region) : (Traits){0};
    if (traits.life != LIFE_RELEASED)
        return false;
    /* What the host's own allocator does with its memory is for other tools. */
    if (region->kind != REGION_CUDA && is_host_function(traits.releaser))
        return release->space == SPACE_HOST || region->kind == REGION_UNKNOWN;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_DOUBLE_FREE, .only_if_certain = region->kind == REGION_UNKNOWN},
              "%s releases %s a second time", release->releaser, describe_pointer(state, release->pointer));
    note_origin(finding, region);
    note_release(finding, traits);
    return true;
}

const Check double_free = {.release = check_release};
