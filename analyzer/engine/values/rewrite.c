#include "analyzer/engine/values/rewrite.h"

#include "analyzer/ir/ir.h"

/* How large an unknown may have to be before a product with it outgrows the rest. */
enum { MAX_HEAD_START = 8 };
enum { MAX_DEPTH = 6, MAX_QUOTIENTS = 4, MAX_SHIFT = 32 };

/* A derived symbol is younger than its parts. */
static bool mentions(const Terms *terms, Term term, const Symbol *symbol, int depth) {
    FOR_EACH_MONOMIAL (monomial, term) {
        for (int k = 0; k < monomial_degree(monomial) && monomial->factors[k] >= symbol->id; k++) {
            const Symbol *factor = symbol_get(terms, monomial->factors[k]);
            if (factor == symbol || (depth < MAX_DEPTH && (mentions(terms, factor->left, symbol, depth + 1) ||
                                                           mentions(terms, factor->right, symbol, depth + 1))))
                return true;
        }
    }
    return false;
}

bool term_mentions(const Terms *terms, Term term, const Symbol *symbol) {
    return mentions(terms, term, symbol, 0);
}

static Term operate(Terms *terms, const Symbol *like, Term left, Term right) {
    Term quotient;
    bool are_natural = !left.sum && !right.sum && left.constant >= 0 && right.constant > 0;
    switch (like->kind == SYMBOL_OPERATION ? like->operator : -1) {
    case IR_ADD: return term_add(terms, left, right);
    case IR_SUBTRACT: return term_subtract(terms, left, right);
    case IR_MULTIPLY: return term_multiply(terms, left, right);
    case IR_DIVIDE:
        if (are_natural || term_divide_exactly(terms, left, right, &quotient))
            return are_natural ? term_constant(left.constant / right.constant) : quotient;
        break;
    case IR_REMAINDER:
    case IR_AND:
        if (are_natural)
            return term_constant(like->operator == IR_AND ? left.constant & right.constant
                                                          : left.constant % right.constant);
        break;
    case IR_SHIFT_RIGHT:
        if (are_natural && right.constant <= MAX_SHIFT)
            return term_constant(left.constant >> right.constant);
        break;
    case OPERATOR_MIN:
    case OPERATOR_MAX:
        if (!left.sum && !right.sum)
            return (left.constant < right.constant) == (like->operator == OPERATOR_MIN) ? left : right;
        break;
    default: break;
    }
    return term_of_symbol(terms, symbol_derive(terms, like->kind, like->operator, left, right));
}

static Term substitute(Terms *terms, Term term, const Symbol *symbol, Term value, int depth) {
    if (!mentions(terms, term, symbol, depth))
        return term;
    Term result = term_constant(term.constant);
    FOR_EACH_MONOMIAL (monomial, term) {
        Term product = term_constant(monomial->coefficient);
        for (int k = 0; k < monomial_degree(monomial); k++) {
            Symbol *factor = symbol_get(terms, monomial->factors[k]);
            Term part = factor == symbol ? value : term_of_symbol(terms, factor);
            if (factor != symbol && mentions(terms, part, symbol, depth))
                part = operate(terms, factor, substitute(terms, factor->left, symbol, value, depth + 1),
                               substitute(terms, factor->right, symbol, value, depth + 1));
            product = term_multiply(terms, product, part);
        }
        result = term_add(terms, result, product);
    }
    return result;
}

Term term_substitute(Terms *terms, Term term, const Symbol *symbol, Term value) {
    return substitute(terms, term, symbol, value, 0);
}

/* Zero for a symbol that is no quotient. */
static Term divisor_of(const Symbol *symbol) {
    Term right = symbol->right;
    if (symbol->kind != SYMBOL_OPERATION || (!right.sum && right.constant <= 0))
        return term_constant(0);
    if (symbol->operator == IR_SHIFT_RIGHT && !right.sum && right.constant <= MAX_SHIFT)
        return term_constant(INT64_C(1) << right.constant);
    return symbol->operator == IR_DIVIDE ? right : term_constant(0);
}

static Symbol *youngest_quotient(const Terms *terms, Term term) {
    Symbol *youngest = NULL;
    FOR_EACH_MONOMIAL (monomial, term) {
        for (int k = 0; k < monomial_degree(monomial); k++) {
            Symbol *factor = symbol_get(terms, monomial->factors[k]);
            if (!term_is(divisor_of(factor), 0) && (!youngest || factor->id > youngest->id))
                youngest = factor;
        }
    }
    return youngest;
}

/* 1 or -1 if all its parts have that sign, else 0. */
static int common_sign(Term term) {
    bool has_positive = term.constant > 0, has_negative = term.constant < 0;
    FOR_EACH_MONOMIAL (monomial, term) {
        has_positive |= monomial->coefficient > 0;
        has_negative |= monomial->coefficient < 0;
    }
    return has_positive - has_negative;
}

Term term_unrounded(Terms *terms, Term term) {
    Symbol *quotient;
    for (int i = 0; i < MAX_QUOTIENTS && (quotient = youngest_quotient(terms, term)); i++) {
        Term rest = term_substitute(terms, term, quotient, term_constant(0)), scale, divisor = divisor_of(quotient);
        if (!term_divide_exactly(terms, term_subtract(terms, term, rest), term_of_symbol(terms, quotient), &scale) ||
            !common_sign(scale) || term_mentions(terms, scale, quotient))
            break;
        Term dividend =
            common_sign(scale) > 0 ? term_subtract(terms, quotient->left, term_plus(divisor, -1)) : quotient->left;
        if (!term_divide_exactly(terms, scale, divisor, &scale))
            rest = term_multiply(terms, rest, divisor);
        term = term_add(terms, rest, term_multiply(terms, scale, dividend));
    }
    return term;
}

static bool outgrows(const Monomial *large, const Monomial *small) {
    int found = 0;
    for (int k = 0; k < monomial_degree(large); k++)
        found += found < monomial_degree(small) && large->factors[k] == small->factors[found];
    return large->coefficient * MAX_HEAD_START >= -small->coefficient && large->coefficient > 0 &&
           found == monomial_degree(small) && monomial_degree(large) > found;
}

/* A divisor makes a size smaller. */
static bool enlarges(const Terms *terms, SymbolId symbol, Term size) {
    FOR_EACH_MONOMIAL (monomial, size) {
        for (int k = 0; k < monomial_degree(monomial) && monomial->coefficient > 0; k++) {
            const Symbol *factor = symbol_get(terms, monomial->factors[k]);
            bool is_bounded =
                factor->kind == SYMBOL_COMPARISON ||
                (factor->kind == SYMBOL_OPERATION && (factor->operator == IR_REMAINDER || factor->operator == IR_AND));
            if ((factor->id == symbol && !is_bounded) ||
                (!term_is(divisor_of(factor), 0) && enlarges(terms, symbol, factor->left)))
                return true;
        }
    }
    return false;
}

bool term_grows_with(const Terms *terms, Term term, Term size) {
    FOR_EACH_MONOMIAL (monomial, term) {
        bool is_outgrown = false;
        FOR_EACH_MONOMIAL (other, term)
            is_outgrown |= outgrows(other, monomial);
        if (monomial->coefficient < 0 && !is_outgrown)
            return false;
        for (int k = 0; k < monomial_degree(monomial); k++)
            if (!enlarges(terms, monomial->factors[k], size))
                return false;
    }
    return term.sum || term.constant > 0;
}
