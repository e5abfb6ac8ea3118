/* Integers as small polynomials over unknowns, so that n * sizeof(float) can be compared with n without knowing n.
 * Sums and derived symbols are interned: equal terms have equal bytes. */
#ifndef ANALYZER_ENGINE_VALUES_TERM_H
#define ANALYZER_ENGINE_VALUES_TERM_H

#include "analyzer/engine/values/arena.h"
#include "analyzer/ir/ir.h"

typedef uint32_t SymbolId; /* never 0 */

enum { MAX_FACTORS = 4, MAX_MONOMIALS = 6 };

typedef struct {
    int64_t coefficient;
    SymbolId factors[MAX_FACTORS]; /* descending, then zeros */
} Monomial;

typedef struct {
    uint32_t id;
    uint32_t count;
    Monomial monomials[MAX_MONOMIALS];
} Sum;

typedef struct {
    const Sum *sum; /* NULL for a constant */
    int64_t constant;
} Term;

typedef enum {
    SYMBOL_FREE,       /* nothing is known of it */
    SYMBOL_COMPARISON, /* 1 if `left OPERATOR 0`, else 0 */
    SYMBOL_OPERATION,  /* `left OPERATOR right`, where that is no polynomial */
    SYMBOL_OPAQUE,     /* some fixed function, numbered `operator`, of left and right */
    SYMBOL_CONTENTS,   /* what the unknown bytes named `left` hold at offset `right` */
    SYMBOL_ADDRESS,    /* of something that exists, so not null */
} SymbolKind;

/* Operators of a SYMBOL_OPERATION beside the IR's. */
enum { OPERATOR_MIN = IR_GREATER_EQUAL + 1, OPERATOR_MAX };

/* How a number that a library's caller chooses comes in. */
typedef enum {
    INPUT_NONE,
    INPUT_NARROW,    /* a parameter or a field, of 32 bits or fewer */
    INPUT_WIDE,      /* of 64 */
    INPUT_DIMENSION, /* of a framework's tensor, like the rest */
    INPUT_LENGTH,    /* its first dimension */
    INPUT_COUNT,     /* of its elements */
} Input;

typedef struct {
    SymbolKind kind;
    int operator;
    Term left;
    Term right;
    SymbolId id;
    uint32_t widened_by;   /* the loop whose iterations it stands for, or 0 */
    bool is_joined;        /* it stands for one of the values that merged paths had */
    bool from_status;      /* it is a status, or computed from one */
    struct Status *status; /* the call whose status it is */
    struct Region *target; /* what it points to, if it was used as a pointer */
    const Sum *alone;
    Input input;
    const char *name; /* of an input: the first variable that held it; may be NULL */
} Symbol;

typedef struct {
    Arena *arena;
    GPtrArray *symbols;
    GHashTable *derived;
    GHashTable *sums;
} Terms;

void terms_init(Terms *terms, Arena *arena);
void terms_clear(Terms *terms);

Symbol *symbol_new(Terms *terms, SymbolKind kind);
Symbol *symbol_derive(Terms *terms, SymbolKind kind, int operator, Term left, Term right);
Term term_of_symbol(Terms *terms, Symbol *symbol);
/* The symbol, if the term is a multiple of just one plus a constant. */
Symbol *term_symbol(const Terms *terms, Term term);
/* The symbol, if the term is just that. */
Symbol *term_plain_symbol(const Terms *terms, Term term);
bool term_has_status(const Terms *terms, Term term);

Term term_add(Terms *terms, Term a, Term b);
Term term_subtract(Terms *terms, Term a, Term b);
Term term_multiply(Terms *terms, Term a, Term b);
/* Succeeds if a is a multiple of b whatever the unknowns are. */
bool term_divide_exactly(Terms *terms, Term a, Term b, Term *quotient);
/* The greatest common divisor of the coefficients, with the sign of the first; 0 for a constant. */
int64_t term_stride(Term term);

/* Whether it is above zero if the unknowns in `size` are, as those of an allocation's size may be taken to be. */
bool term_is_positive_given(Term term, Term size);

static inline Symbol *symbol_get(const Terms *terms, SymbolId id) {
    return g_ptr_array_index(terms->symbols, id);
}

static inline Term term_constant(int64_t constant) {
    return (Term){NULL, constant};
}

static inline Term term_plus(Term term, int64_t constant) {
    return (Term){term.sum, (int64_t)((uint64_t)term.constant + (uint64_t)constant)};
}

static inline bool term_equal(Term a, Term b) {
    return a.sum == b.sum && a.constant == b.constant;
}

static inline bool term_is(Term term, int64_t constant) {
    return !term.sum && term.constant == constant;
}

#define FOR_EACH_MONOMIAL(monomial, term)                                                                              \
    for (const Monomial *monomial = (term).sum ? (term).sum->monomials : NULL;                                         \
         monomial && monomial < (term).sum->monomials + (term).sum->count; monomial++)

static inline int monomial_degree(const Monomial *monomial) {
    int count = 0;
    while (count < MAX_FACTORS && monomial->factors[count])
        count++;
    return count;
}

#endif
