#include "analyzer/engine/state/products.h"

#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/run.h"

enum { SMALL_FACTOR = 4096, MAX_COUNTED_FACTORS = 8 };

static bool is_small(const State *state, Term term) {
    const Symbol *symbol = term_symbol(&state->engine->terms, term);
    bool is_masked =
        symbol && symbol->kind == SYMBOL_OPERATION && (symbol->operator == IR_REMAINDER || symbol->operator == IR_AND);
    return !term.sum || facts_range(state, term).high <= SMALL_FACTOR || (is_masked && is_small(state, symbol->right));
}

static unsigned factors_of(const State *state, Value value) {
    return is_small(state, value.term) ? 0 : MAX(value_derivation(value).factors, 1);
}

static const NarrowProduct *narrowed(State *state, Term term, unsigned factors, const IrType *type) {
    if (factors < 2 || !type || type->kind != IR_TYPE_INTEGER || type->size != sizeof(int32_t) ||
        facts_range(state, term).high <= INT32_MAX)
        return NULL;
    return ARENA_NEW(&state->engine->arena, NarrowProduct, current_site(state), term, factors);
}

const NarrowProduct *products_larger(const NarrowProduct *a, const NarrowProduct *b) {
    return !a || (b && b->factors > a->factors) ? b : a;
}

void products_combine(State *state, const IrInstruction *instruction, Value a, Value b, Term result,
                      Derivation *derivation) {
    Derivation x = value_derivation(a), y = value_derivation(b);
    if (!result.sum)
        return;
    if (instruction->operator == IR_MULTIPLY) {
        derivation->factors = MIN(factors_of(state, a) + factors_of(state, b), MAX_COUNTED_FACTORS);
        derivation->narrow = products_larger(products_larger(x.narrow, y.narrow),
                                             narrowed(state, result, derivation->factors, instruction->type));
        derivation->is_wide =
            x.is_wide || y.is_wide || (derivation->factors > 1 && !derivation->narrow && !derivation->involves_sizeof);
    } else if (instruction->operator == IR_ADD || instruction->operator == IR_SUBTRACT) {
        derivation->factors = MAX(x.factors, y.factors);
        derivation->narrow = products_larger(x.narrow, y.narrow);
    } else if (!b.term.sum && (instruction->operator == IR_DIVIDE || instruction->operator == IR_SHIFT_LEFT ||
                               instruction->operator == IR_SHIFT_RIGHT)) {
        derivation->factors = x.factors;
        derivation->narrow = x.narrow;
    }
}

Value products_convert(State *state, Value value, const IrType *type) {
    Derivation derivation = value_derivation(value);
    if (derivation.factors < 2 || value.kind != VALUE_NUMBER)
        return value;
    if (type->kind == IR_TYPE_INTEGER) {
        derivation.narrow = products_larger(derivation.narrow, narrowed(state, value.term, derivation.factors, type));
    } else {
        derivation.factors = 0;
        derivation.narrow = NULL;
    }
    return value_derived(state->engine, value, derivation);
}
