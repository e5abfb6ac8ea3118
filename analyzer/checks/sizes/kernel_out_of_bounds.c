#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/values/rewrite.h"

#include <inttypes.h>

extern const Check kernel_out_of_bounds;

/* The quotient in a grid of (n + block - 1) / block or the like, where nothing says that n is a multiple of the block.
 */
static const Symbol *rounded_up(const Launch *launch) {
    const State *state = launch->call->state;
    Terms *terms = &state->engine->terms;
    Term grid = launch->grid[0].term;
    const Symbol *blocks = term_symbol(terms, grid);
    if (!blocks || grid.sum != blocks->alone || blocks->kind != SYMBOL_OPERATION || blocks->operator != IR_DIVIDE ||
        blocks->right.sum || !blocks->left.sum || blocks->left.sum->count != 1 || term_stride(blocks->left) != 1)
        return NULL;
    int64_t block = blocks->right.constant, spare = blocks->left.constant + grid.constant * block;
    if (block < 2 || value_constant_or(state, launch->block[0], 0) != block || spare < block - 1 || spare > block ||
        !facts_simplify(state, blocks->left).sum)
        return NULL;
    for (int i = 0; i < MAX_FACTORS && blocks->left.sum->monomials[0].factors[i]; i++) {
        const Symbol *input = symbol_get(terms, blocks->left.sum->monomials[0].factors[i]);
        if (input->kind == SYMBOL_OPERATION || input->is_joined || facts_relate(state, input, blocks->alone))
            return NULL;
    }
    return blocks;
}

/* A launch is raised before the reaches of its kernel. */
static bool note_launch(const Launch *launch) {
    *(const Symbol **)check_data(launch->call->state->engine, &kernel_out_of_bounds) = rounded_up(launch);
    return false;
}

static const Symbol *rounded_grid(const KernelReach *reach) {
    return *(const Symbol **)check_data(reach->launch->call->state->engine, &kernel_out_of_bounds);
}

/* A switch over the size of a block has cases that the program never takes, and need not have shared bytes for. */
static bool is_unlikely_case(const KernelReach *reach) {
    const Launch *launch = reach->launch;
    const IrGlobal *array = reach->pointer.region->global;
    return array && array->is_dynamic_shared && value_is_constant(launch->shared_bytes) &&
           !value_is_constant(launch->block[0]) && value_constant_or(launch->call->state, launch->block[0], 0);
}

/* Whether the excess is positive for the sizes that leave the last block emptiest. */
static bool overruns_for_some_size(const KernelReach *reach, Term excess) {
    State *state = reach->launch->call->state;
    Terms *terms = &state->engine->terms;
    const Symbol *blocks = rounded_grid(reach);
    if (!blocks || state->engine->root_kind == ROOT_MAIN || state->engine->root_has_callers ||
        value_constant_or(state, reach->launch->grid[1], 0) != 1 ||
        value_constant_or(state, reach->launch->block[1], 0) != 1)
        return false;
    Term rest = term_substitute(terms, excess, blocks, term_constant(0));
    Term each = term_subtract(terms, term_substitute(terms, excess, blocks, term_constant(1)), rest);
    Term most = term_add(terms, term_multiply(terms, rest, blocks->right), term_multiply(terms, each, blocks->left));
    return !most.sum && most.constant > 0;
}

/* The caller's buffer is taken to hold the n elements that it speaks of, and not the rest of the last block's. */
static bool check_rounded_grid(const KernelReach *reach) {
    const Launch *launch = reach->launch;
    State *state = launch->call->state;
    Terms *terms = &state->engine->terms;
    const Region *region = reach->pointer.region;
    const Symbol *blocks = rounded_grid(reach);
    if (state->engine->root_kind != ROOT_FUNCTION || state->engine->root_has_callers ||
        region->kind != REGION_UNKNOWN || (region->holding && region->holding->origin) ||
        launch->summary->has_bounds_test[0] || !reach->is_exact || !blocks ||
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
    if (region->global && region->global->is_dynamic_shared)
        traits.size = reach->launch->shared_bytes;
    if (traits.size.kind != VALUE_NUMBER)
        return check_rounded_grid(reach);
    /* A size that is wrong in itself has been reported where it was computed. */
    if (traits.life != LIFE_LIVE || value_is_null(traits.size) || value_derivation(traits.size).overflow ||
        is_unlikely_case(reach) || path_has_claimed(state, RULE_SUSPICIOUS_SIZE) ||
        path_has_claimed(state, RULE_INVALID_LAUNCH_CONFIG))
        return false;
    Term excess =
        facts_simplify(state, term_subtract(terms, term_plus(reach->pointer.term, reach->bytes), traits.size.term));
    Term least = term_unrounded(terms, excess);
    bool is_proven = reach->is_exact && (facts_decide(state, IR_GREATER, least) == TRUTH_YES ||
                                         (least.constant >= 0 && term_is_positive_given(least, traits.size.term)));
    if (!is_proven && !overruns_for_some_size(reach, excess) &&
        !(least.sum && term_grows_with(terms, least, traits.size.term)))
        return false;
    const char *name = region->name ? region->name : reach->text;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_KERNEL_OUT_OF_BOUNDS, .subject = region}, "kernel '%s' %s %s of %s%s",
              reach->launch->name, reach->writes ? "writes" : "reads",
              excess.sum ? "past the end" : describe(state, "up to %" PRId64 " bytes past the end", excess.constant),
              name ? describe(state, "'%s'", name) : "its memory",
              traits.size.term.sum ? "" : describe(state, ", which has %" PRId64 " bytes", traits.size.term.constant));
    finding->severity = is_proven && !reach->needs_input ? finding->severity : SEVERITY_WARNING;
    finding_note_at(finding, (Site){reach->location, NULL}, "the kernel %s it here",
                    reach->writes ? "writes" : "reads");
    note_origin(finding, region);
    return true;
}

const Check kernel_out_of_bounds = {
    .data_size = sizeof(const Symbol *), .launch = note_launch, .kernel_reach = check_reach};
