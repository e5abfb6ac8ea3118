#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/values/rewrite.h"

#include <inttypes.h>

static bool exceeds_a_quotient(Terms *terms, Term excess, Term size) {
    Term least = term_unrounded(terms, excess);
    return least.sum && least.constant >= 0 && !term_equal(least, excess) && term_grows_with(terms, least, size);
}

static bool check_end(const Transfer *transfer, const TransferEnd *end, const char *verb) {
    State *state = transfer->call->state;
    Terms *terms = &state->engine->terms;
    Value pointer = end->pointer.value;
    Traits traits = pointer.kind == VALUE_POINTER ? state_traits(state, pointer.region) : (Traits){0};
    if (traits.size.kind != VALUE_NUMBER || traits.life != LIFE_LIVE || end->extent.kind != VALUE_NUMBER ||
        value_is_null(end->extent) || value_derivation(traits.size).overflow ||
        (state->engine->root_kind == ROOT_LIFE && value_is_null(traits.size)))
        return false;
    Term excess =
        facts_simplify(state, term_subtract(terms, term_add(terms, pointer.term, end->extent.term), traits.size.term));
    bool starts_before = !pointer.term.sum && pointer.term.constant < 0;
    if (!starts_before && facts_decide(state, IR_GREATER, excess) != TRUTH_YES &&
        !term_is_positive_given(excess, traits.size.term) && !exceeds_a_quotient(terms, excess, traits.size.term))
        return false;
    const char *where = starts_before ? "before the start"
                        : excess.sum  ? "past the end"
                                      : describe(state, "%" PRId64 " bytes past the end", excess.constant);
    Finding *finding = claim(
        state, (Claim){.rule = RULE_COPY_OUT_OF_BOUNDS}, "%s %s %s of %s%s", describe_call(transfer->call), verb, where,
        describe_pointer(state, end->pointer),
        traits.size.term.sum ? "" : describe(state, ", whose memory has %" PRId64 " bytes", traits.size.term.constant));
    note_origin(finding, pointer.region);
    return true;
}

static bool check_transfer(const Transfer *transfer) {
    return check_end(transfer, &transfer->to, "writes") || check_end(transfer, &transfer->from, "reads");
}

const Check copy_out_of_bounds = {.transfer = check_transfer};
