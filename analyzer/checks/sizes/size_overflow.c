#include "analyzer/checks/common/describe.h"

#include <string.h>

extern const Check size_overflow;

enum { SURE_FACTORS = 3, MAX_NOTES_IN_FUNCTION = 2 };

typedef struct {
    const NarrowProduct *product;
    Site use;
    const char *role; /* of the number there */
    bool is_guarded;
} Suspect;

/* A product is judged when the root ends, since it matters whether other code computes it in 64 bits. */
typedef struct {
    GArray *suspects;
    GArray *wide;       /* of Term */
    GHashTable *noted;  /* an IrFunction to the number of its notes */
    GHashTable *warned; /* an IrFunction to its one warning */
} Products;

static void begin(Engine *engine) {
    *(Products *)check_data(engine, &size_overflow) =
        (Products){g_array_new(false, false, sizeof(Suspect)), g_array_new(false, false, sizeof(Term)),
                   g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
}

/* Whether the path has compared some product with about 2^31, or divided that to do so. */
static bool minds_overflow(const State *state) {
    for (const Fact *fact = state->facts; fact < state->facts + state->fact_count; fact++) {
        for (const Monomial *part = fact->sum->monomials; part < fact->sum->monomials + fact->sum->count; part++) {
            const Symbol *first = symbol_get(&state->engine->terms, part->factors[0]);
            if (part->factors[1]
                    ? fact->high > INT32_MAX / 16 && fact->high <= UINT32_MAX
                    : first->kind == SYMBOL_OPERATION && !first->left.sum && first->left.constant > INT32_MAX / 16)
                return true;
        }
    }
    return false;
}

static void note_use(const State *state, Value number, const char *role) {
    const Products *products = check_data(state->engine, &size_overflow);
    Derivation derivation = value_derivation(number);
    if (number.kind != VALUE_NUMBER || state->engine->root_kind == ROOT_LIFE || state->retraces_main ||
        state->skipped_loop)
        return;
    if (derivation.narrow)
        g_array_append_vals(products->suspects,
                            &(Suspect){derivation.narrow, current_site(state), role, minds_overflow(state)}, 1);
    else if (derivation.is_wide)
        g_array_append_val(products->wide, number.term);
}

static bool check_call(const Call *call) {
    if (call->api && call->api->family != API_LIBC && call_argument(call, ARG_BYTES).is_present)
        note_use(call->state, call_argument(call, ARG_BYTES).value, "a size");
    return false;
}

static bool check_launch(const Launch *launch) {
    for (uint32_t i = 0; launch->kernel && i < MIN(launch->argument_count, launch->kernel->parameter_count); i++) {
        const IrType *type = launch->kernel->locals[i].type;
        if (type->kind == IR_TYPE_INTEGER && type->size == sizeof(int64_t))
            note_use(launch->call->state, launch->arguments[i].value, "a 64-bit argument");
    }
    return false;
}

static bool check_use(const NarrowUse *use) {
    note_use(use->state, use->number, use->is_size ? "a size" : "an offset");
    return false;
}

static bool is_wide_elsewhere(const Products *products, Term term) {
    for (guint i = 0; term.sum && term.sum->count == 1 && i < products->wide->len; i++) {
        const Sum *wide = g_array_index(products->wide, Term, i).sum;
        if (wide && wide->count == 1 &&
            !memcmp(wide->monomials[0].factors, term.sum->monomials[0].factors, sizeof wide->monomials[0].factors))
            return true;
    }
    return false;
}

static bool has_note_on(const Finding *finding, const IrLocation *location) {
    for (guint i = 0; i < finding->notes->len; i++)
        if (g_array_index(finding->notes, Note, i).place.line == (int)location->line)
            return true;
    return finding->place.line == (int)location->line;
}

/* A function that indexes in 32 bits does so throughout, so its later products are notes of the first. */
static void judge(Engine *engine, const Products *products, const Suspect *suspect) {
    const NarrowProduct *product = suspect->product;
    void *function = (void *)product->site.context->function->name;
    bool is_wide = is_wide_elsewhere(products, product->term),
         is_sure = !suspect->is_guarded && (is_wide || product->factors >= SURE_FACTORS);
    Finding *warning = g_hash_table_lookup(products->warned, function);
    const Finding *known = finding_committed(engine, RULE_SIZE_OVERFLOW, place_of(product->site.location));
    guint notes = GPOINTER_TO_UINT(g_hash_table_lookup(products->noted, function));
    if (warning && is_sure && !has_note_on(warning, product->site.location))
        finding_note_at(warning, product->site, "so can this one");
    if (warning || (!is_sure && (known || notes >= MAX_NOTES_IN_FUNCTION)))
        return;
    Finding *finding =
        finding_at(product->site, RULE_SIZE_OVERFLOW, is_sure ? SEVERITY_WARNING : SEVERITY_NOTE,
                   "this product of %u unbounded values can overflow 32 bits before it becomes %s%s", product->factors,
                   suspect->role, is_wide ? ", though other code computes it in 64" : "");
    if (suspect->use.location->line != product->site.location->line)
        finding_note_at(finding, suspect->use, "it is used here");
    finding_commit(engine, finding);
    if (is_sure)
        g_hash_table_insert(products->warned, function,
                            finding_committed(engine, RULE_SIZE_OVERFLOW, place_of(product->site.location)));
    else
        g_hash_table_insert(products->noted, function, GUINT_TO_POINTER(notes + 1));
}

static void end_root(Engine *engine) {
    const Products *products = check_data(engine, &size_overflow);
    for (int is_sure = 1; is_sure >= 0; is_sure--)
        for (guint i = 0; i < products->suspects->len; i++)
            if ((g_array_index(products->suspects, Suspect, i).product->factors >= SURE_FACTORS) == is_sure)
                judge(engine, products, &g_array_index(products->suspects, Suspect, i));
    g_array_set_size(products->suspects, 0);
    g_array_set_size(products->wide, 0);
}

static void end(Engine *engine) {
    const Products *products = check_data(engine, &size_overflow);
    g_array_unref(products->suspects);
    g_array_unref(products->wide);
    g_hash_table_unref(products->noted);
    g_hash_table_unref(products->warned);
}

const Check size_overflow = {.data_size = sizeof(Products),
                             .begin = begin,
                             .end_root = end_root,
                             .end = end,
                             .call = check_call,
                             .launch = check_launch,
                             .narrow_use = check_use};
