#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/device_use.h"
#include "analyzer/checks/fixes/fixes.h"
#include "analyzer/engine/state/facts.h"

static bool matches(MemorySpace allocated, MemorySpace released) {
    return allocated == released || (released == SPACE_DEVICE && allocated == SPACE_MANAGED) ||
           (released == SPACE_MANAGED && allocated == SPACE_DEVICE);
}

/* Whatever the memory is, one of the two calls is wrong. */
static bool check_against_use(const Release *release) {
    State *state = release->call->state;
    Site use = use_as_device(state, release->pointer.value);
    if (!use.location || (release->space != SPACE_HOST && release->space != SPACE_PINNED) ||
        !term_is(release->pointer.value.term, 0))
        return false;
    Finding *finding = claim(state, (Claim){.rule = RULE_MISMATCHED_FREE, .only_if_certain = true},
                             "%s cannot release %s, which is used as device memory", release->releaser,
                             describe_pointer(state, release->pointer));
    note_use_as_device(finding, use);
    return true;
}

static bool check_release(const Release *release) {
    State *state = release->call->state;
    Value pointer = release->pointer.value;
    const Region *region = value_region(pointer);
    if (check_against_use(release))
        return true;
    if (!region || region->space == SPACE_HOST || region->kind == REGION_GLOBAL ||
        state_space(state, pointer) == SPACE_UNKNOWN)
        return false;
    const char *name = describe_pointer(state, release->pointer);
    if (!matches(region_release_space(region), release->space)) {
        Finding *finding =
            claim(state, (Claim){.rule = RULE_MISMATCHED_FREE, .is_about_kind = true},
                  "%s cannot release %s, which points to %s", release->releaser, name, describe_resource(region));
        note_origin(finding, region);
        if (describe_releaser(region))
            finding_set_help(finding, "release it with %s", describe_releaser(region));
        fix_releaser(finding, release, describe_releaser(region));
        return true;
    }
    bool is_inside = facts_decide(state, IR_NOT_EQUAL, pointer.term) == TRUTH_YES ||
                     term_is_positive_given(pointer.term, state_traits(state, pointer.region).size.term);
    if (region->kind != REGION_CUDA || !is_inside)
        return false;
    Finding *finding = claim(state, (Claim){.rule = RULE_MISMATCHED_FREE},
                             "%s gets %s, which points into the middle of an allocation", release->releaser, name);
    note_origin(finding, region);
    finding_set_help(finding, "release only the pointer that the allocation returned");
    return true;
}

const Check mismatched_free = {.release = check_release};
