#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/fixes/fixes.h"

static bool check_release(const Release *release) {
    State *state = release->call->state;
    const Region *region = value_region(release->pointer.value);

    if (!region || release->space == SPACE_HOST || (region->space != SPACE_HOST && region->kind != REGION_GLOBAL))
        return false;
    Finding *finding = claim(state, (Claim){.rule = RULE_FREE_NON_CUDA_MEMORY, .is_about_kind = true},
                             "%s gets %s, which points to %s and was not allocated by CUDA", release->releaser,
                             describe_pointer(state, release->pointer), describe_memory(state, release->pointer.value));
    note_origin(finding, region);
    const char *releaser = region->kind == REGION_HEAP ? describe_releaser(region) : NULL;
    if (releaser) {
        finding_set_help(finding, "release it with %s", releaser);
        if (!state_traits(state, release->pointer.value.region).registered.location)
            fix_releaser(finding, release, releaser);
    }
    return true;
}

const Check free_non_cuda_memory = {.release = check_release};
