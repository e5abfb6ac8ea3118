#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/values/rewrite.h"

#include <inttypes.h>

static bool check_reach(const KernelReach *reach) {
    State *state = reach->launch->call->state;
    Terms *terms = &state->engine->terms;
    Region *region = reach->pointer.region;
    Traits traits = state_traits(state, region);
    /* A size that is wrong in itself has been reported where it was computed. */
    if (traits.life != LIFE_LIVE || traits.size.kind != VALUE_NUMBER || value_is_null(traits.size) ||
        value_derivation(traits.size).overflow || path_has_claimed(state, RULE_SUSPICIOUS_SIZE) ||
        path_has_claimed(state, RULE_INVALID_LAUNCH_CONFIG))
        return false;
    Term excess =
        facts_simplify(state, term_subtract(terms, term_plus(reach->pointer.term, reach->bytes), traits.size.term));
    Term least = term_unrounded(terms, excess);
    bool is_proven = reach->is_exact && (facts_decide(state, IR_GREATER, least) == TRUTH_YES ||
                                         (least.constant >= 0 && term_is_positive_given(least, traits.size.term)));
    if (!is_proven && !(least.sum && term_grows_with(terms, least, traits.size.term)))
        return false;
    const char *name = region->name ? region->name : reach->text;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_KERNEL_OUT_OF_BOUNDS, .subject = region}, "kernel '%s' %s %s of %s%s",
              reach->launch->name, reach->writes ? "writes" : "reads",
              excess.sum ? "past the end" : describe(state, "up to %" PRId64 " bytes past the end", excess.constant),
              name ? describe(state, "'%s'", name) : "its memory",
              traits.size.term.sum ? "" : describe(state, ", which has %" PRId64 " bytes", traits.size.term.constant));
    finding->severity = is_proven ? finding->severity : SEVERITY_WARNING;
    finding_note_at(finding, (Site){reach->location, NULL}, "the kernel %s it here",
                    reach->writes ? "writes" : "reads");
    note_origin(finding, region);
    return true;
}

const Check kernel_out_of_bounds = {.kernel_reach = check_reach};
