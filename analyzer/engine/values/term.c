/* Polynomial arithmetic. A result that outgrows a Sum becomes a symbol for the whole operation. */
#include "analyzer/engine/values/term.h"

#include <string.h>

/* Keeps products and negations of coefficients far from overflow. */
static const int64_t MAX_COEFFICIENT = INT64_C(1) << 48;

static guint mix(guint hash, uint64_t word) {
    return (guint)(((hash ^ word) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static guint sum_hash(gconstpointer key) {
    const Sum *sum = key;
    guint hash = sum->count;
    for (uint32_t i = 0; i < sum->count; i++) {
        const Monomial *monomial = &sum->monomials[i];
        hash = mix(mix(hash, monomial->coefficient), ((uint64_t)monomial->factors[1] << 32) | monomial->factors[0]);
    }
    return hash;
}

static gboolean sum_equal(gconstpointer left, gconstpointer right) {
    const Sum *a = left;
    const Sum *b = right;
    return a->count == b->count && memcmp(a->monomials, b->monomials, a->count * sizeof(Monomial)) == 0;
}

static guint symbol_hash(gconstpointer key) {
    const Symbol *symbol = key;
    guint hash = mix(symbol->kind, symbol->operator);
    hash = mix(mix(hash, (uintptr_t)symbol->left.sum), symbol->left.constant);
    return mix(mix(hash, (uintptr_t)symbol->right.sum), symbol->right.constant);
}

static gboolean symbol_equal(gconstpointer left, gconstpointer right) {
    const Symbol *a = left;
    const Symbol *b = right;
    return a->kind == b->kind && a->operator == b->operator && term_equal(a->left, b->left) &&
           term_equal(a->right, b->right);
}

void terms_init(Terms *terms, Arena *arena) {
    *terms = (Terms){arena, g_ptr_array_new(), g_hash_table_new(symbol_hash, symbol_equal),
                     g_hash_table_new(sum_hash, sum_equal)};
    g_ptr_array_add(terms->symbols, NULL);
}

void terms_clear(Terms *terms) {
    g_ptr_array_unref(terms->symbols);
    g_hash_table_unref(terms->derived);
    g_hash_table_unref(terms->sums);
}

Symbol *symbol_new(Terms *terms, SymbolKind kind) {
    Symbol *symbol = ARENA_NEW(terms->arena, Symbol, .kind = kind, .id = terms->symbols->len);
    g_ptr_array_add(terms->symbols, symbol);
    return symbol;
}

Symbol *symbol_derive(Terms *terms, SymbolKind kind, int operator, Term left, Term right) {
    Symbol key = {.kind = kind, .operator = operator, .left = left, .right = right};
    Symbol *symbol = g_hash_table_lookup(terms->derived, &key);
    if (!symbol) {
        symbol = symbol_new(terms, kind);
        key.id = symbol->id;
        key.from_status = term_has_status(terms, left) || term_has_status(terms, right);
        *symbol = key;
        g_hash_table_add(terms->derived, symbol);
    }
    return symbol;
}

static const Sum *intern(Terms *terms, const Sum *draft) {
    if (draft->count == 0)
        return NULL;
    Sum *sum = g_hash_table_lookup(terms->sums, draft);
    if (!sum) {
        sum = arena_copy(terms->arena, draft, offsetof(Sum, monomials) + draft->count * sizeof(Monomial));
        sum->id = g_hash_table_size(terms->sums);
        g_hash_table_add(terms->sums, sum);
    }
    return sum;
}

Term term_of_symbol(Terms *terms, Symbol *symbol) {
    if (!symbol->alone)
        symbol->alone = intern(terms, &(Sum){.count = 1, .monomials = {{1, {symbol->id}}}});
    return (Term){symbol->alone, 0};
}

Symbol *term_symbol(const Terms *terms, Term term) {
    if (!term.sum || term.sum->count != 1 || term.sum->monomials[0].factors[1])
        return NULL;
    return symbol_get(terms, term.sum->monomials[0].factors[0]);
}

bool term_has_status(const Terms *terms, Term term) {
    FOR_EACH_MONOMIAL (monomial, term) {
        for (int k = 0; k < monomial_degree(monomial); k++)
            if (symbol_get(terms, monomial->factors[k])->from_status)
                return true;
    }
    return false;
}

static int compare_factors(const Monomial *a, const Monomial *b) {
    for (int k = 0; k < MAX_FACTORS; k++)
        if (a->factors[k] != b->factors[k])
            return a->factors[k] < b->factors[k] ? -1 : 1;
    return 0;
}

static bool add_monomial(Sum *sum, Monomial monomial, int64_t scale) {
    if (__builtin_mul_overflow(monomial.coefficient, scale, &monomial.coefficient) ||
        monomial.coefficient > MAX_COEFFICIENT || monomial.coefficient < -MAX_COEFFICIENT)
        return false;
    if (monomial.coefficient == 0)
        return true;
    uint32_t at = 0;
    while (at < sum->count && compare_factors(&sum->monomials[at], &monomial) < 0)
        at++;
    Monomial *slot = sum->monomials + at;
    if (at < sum->count && compare_factors(slot, &monomial) == 0) {
        slot->coefficient += monomial.coefficient;
        if (slot->coefficient == 0)
            memmove(slot, slot + 1, (--sum->count - at) * sizeof(Monomial));
        return true;
    }
    if (sum->count == MAX_MONOMIALS)
        return false;
    memmove(slot + 1, slot, (sum->count++ - at) * sizeof(Monomial));
    *slot = monomial;
    return true;
}

static bool add_scaled(Sum *sum, const Sum *addend, int64_t scale) {
    for (uint32_t i = 0; addend && i < addend->count; i++)
        if (!add_monomial(sum, addend->monomials[i], scale))
            return false;
    return true;
}

static Term whole_operation(Terms *terms, IrOperator operator, Term a, Term b) {
    return term_of_symbol(terms, symbol_derive(terms, SYMBOL_OPERATION, operator, a, b));
}

static Term add_or_subtract(Terms *terms, Term a, Term b, int64_t sign) {
    Term result = term_plus(a, (int64_t)((uint64_t)sign * (uint64_t)b.constant));
    if (!b.sum)
        return result;
    Sum sum = {0};
    if (!add_scaled(&sum, a.sum, 1) || !add_scaled(&sum, b.sum, sign))
        return whole_operation(terms, sign > 0 ? IR_ADD : IR_SUBTRACT, a, b);
    return (Term){intern(terms, &sum), result.constant};
}

Term term_add(Terms *terms, Term a, Term b) {
    return a.sum ? add_or_subtract(terms, a, b, 1) : term_plus(b, a.constant);
}

Term term_subtract(Terms *terms, Term a, Term b) {
    return add_or_subtract(terms, a, b, -1);
}

static bool add_product(Sum *sum, const Monomial *a, const Monomial *b) {
    Monomial product = {.coefficient = a->coefficient};
    int i = 0;
    int j = 0;
    for (int k = 0; k < MAX_FACTORS; k++)
        product.factors[k] = a->factors[i] >= b->factors[j] ? a->factors[i++] : b->factors[j++];
    bool fits = (i == MAX_FACTORS || !a->factors[i]) && (j == MAX_FACTORS || !b->factors[j]);
    return fits && add_monomial(sum, product, b->coefficient);
}

Term term_multiply(Terms *terms, Term a, Term b) {
    int64_t constant = (int64_t)((uint64_t)a.constant * (uint64_t)b.constant);
    if (!a.sum && !b.sum)
        return term_constant(constant);
    Sum sum = {0};
    bool fits = add_scaled(&sum, a.sum, b.constant) && add_scaled(&sum, b.sum, a.constant);
    for (uint32_t i = 0; a.sum && i < a.sum->count; i++)
        for (uint32_t j = 0; b.sum && j < b.sum->count; j++)
            fits = fits && add_product(&sum, &a.sum->monomials[i], &b.sum->monomials[j]);
    return fits ? (Term){intern(terms, &sum), constant} : whole_operation(terms, IR_MULTIPLY, a, b);
}

static bool remove_factor(Monomial *monomial, SymbolId factor) {
    for (int k = 0; k < MAX_FACTORS; k++) {
        if (monomial->factors[k] == factor) {
            memmove(monomial->factors + k, monomial->factors + k + 1, (MAX_FACTORS - 1 - k) * sizeof(SymbolId));
            monomial->factors[MAX_FACTORS - 1] = 0;
            return true;
        }
    }
    return false;
}

static bool divide_monomial(Monomial *monomial, const Monomial *divisor) {
    if (monomial->coefficient % divisor->coefficient != 0)
        return false;
    monomial->coefficient /= divisor->coefficient;
    for (int k = 0; k < MAX_FACTORS && divisor->factors[k]; k++)
        if (!remove_factor(monomial, divisor->factors[k]))
            return false;
    return true;
}

bool term_divide_exactly(Terms *terms, Term a, Term b, Term *quotient) {
    if (term_is(b, 0) || a.constant == INT64_MIN || (b.sum && (b.sum->count > 1 || b.constant || a.constant)))
        return false;
    Monomial divisor = b.sum ? b.sum->monomials[0] : (Monomial){.coefficient = b.constant};
    if (a.constant % divisor.coefficient != 0)
        return false;
    int64_t constant = a.constant / divisor.coefficient;
    Sum sum = {0};
    for (uint32_t i = 0; a.sum && i < a.sum->count; i++) {
        Monomial monomial = a.sum->monomials[i];
        if (!divide_monomial(&monomial, &divisor))
            return false;
        if (!monomial.factors[0])
            constant += monomial.coefficient;
        else if (!add_monomial(&sum, monomial, 1))
            return false;
    }
    *quotient = (Term){intern(terms, &sum), constant};
    return true;
}

int64_t term_stride(Term term) {
    int64_t stride = 0;
    for (uint32_t i = 0; term.sum && i < term.sum->count; i++) {
        for (int64_t other = ABS(term.sum->monomials[i].coefficient); other;) {
            int64_t rest = stride % other;
            stride = other;
            other = rest;
        }
    }
    return term.sum && term.sum->monomials[0].coefficient < 0 ? -stride : stride;
}

static bool mentions(Term term, SymbolId symbol) {
    for (uint32_t i = 0; term.sum && i < term.sum->count; i++)
        for (int k = 0; k < MAX_FACTORS; k++)
            if (term.sum->monomials[i].factors[k] == symbol)
                return true;
    return false;
}

bool term_is_positive_given(Term term, Term size) {
    if (!term.sum || term.constant < 0)
        return false;
    for (uint32_t i = 0; i < term.sum->count; i++) {
        const Monomial *monomial = &term.sum->monomials[i];
        if (monomial->coefficient < 0)
            return false;
        for (int k = 0; k < MAX_FACTORS && monomial->factors[k]; k++)
            if (!mentions(size, monomial->factors[k]))
                return false;
    }
    return true;
}

Symbol *term_plain_symbol(const Terms *terms, Term term) {
    Symbol *symbol = term_symbol(terms, term);
    return symbol && term.sum == symbol->alone && !term.constant ? symbol : NULL;
}
