#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/values/rewrite.h"

#include <inttypes.h>

/* The n of a grid of (n + block - 1) / block, where that is one of the root's own unknowns. */
static bool is_rounded_up(const Launch *launch, const Symbol *blocks) {
    const State *state = launch->call->state;
    Terms *terms = &state->engine->terms;
    if (!blocks || blocks->kind != SYMBOL_OPERATION || blocks->operator != IR_DIVIDE || blocks->right.sum ||
        value_constant_or(state, launch->block[0], 0) != blocks->right.constant || blocks->right.constant < 2)
        return false;
    const Quotient *quotient = value_derivation(launch->grid[0]).quotient;
    Term count = term_plus(blocks->left, 1 - blocks->right.constant);
    Term remainder = term_of_symbol(terms, symbol_derive(terms, SYMBOL_OPERATION, IR_REMAINDER, count, blocks->right));
    const Symbol *input = term_symbol(terms, count);
    return quotient && !count.constant && input && input->alone == count.sum && input->kind != SYMBOL_OPERATION &&
           !input->is_joined && facts_decide(state, IR_EQUAL, remainder) != TRUTH_YES &&
           facts_simplify(state, count).sum;
}

/* The caller's buffer is taken to hold the n elements that it speaks of, and not the rest of the last block's. */
static bool check_rounded_grid(const KernelReach *reach) {
    const Launch *launch = reach->launch;
    State *state = launch->call->state;
    Terms *terms = &state->engine->terms;
    const Region *region = reach->pointer.region;
    const Symbol *blocks = term_symbol(terms, launch->grid[0].term);
    if (state->engine->root_kind != ROOT_FUNCTION || state->engine->root_has_callers ||
        region->kind != REGION_UNKNOWN || (region->holding && region->holding->origin) ||
        launch->summary->has_bounds_test[0] || !reach->is_exact || !is_rounded_up(launch, blocks) ||
        term_symbol(terms, reach->pointer.term) != blocks ||
        term_stride(reach->pointer.term) < blocks->right.constant * reach->bytes)
        return false;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_KERNEL_OUT_OF_BOUNDS},
              "the grid of kernel '%s' is rounded up, and nothing keeps its last threads from %s past the data",
              launch->name, reach->writes ? "writing" : "reading");
    finding->severity = SEVERITY_WARNING;
    finding_note_at(finding, (Site){reach->location, NULL}, "every thread gets here");
    return true;
}

static bool check_reach(const KernelReach *reach) {
    State *state = reach->launch->call->state;
    Terms *terms = &state->engine->terms;
    Region *region = reach->pointer.region;
    Traits traits = state_traits(state, region);
    if (traits.size.kind != VALUE_NUMBER)
        return check_rounded_grid(reach);
    /* A size that is wrong in itself has been reported where it was computed. */
    if (traits.life != LIFE_LIVE || value_is_null(traits.size) || value_derivation(traits.size).overflow ||
        path_has_claimed(state, RULE_SUSPICIOUS_SIZE) || path_has_claimed(state, RULE_INVALID_LAUNCH_CONFIG))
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
