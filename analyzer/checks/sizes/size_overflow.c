#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/inputs.h"

#include <string.h>

extern const Check size_overflow;

enum { SURE_FACTORS = 3 };

typedef struct {
    const NarrowProduct *product;
    Site use;
    const char *role; /* of the number there */
    bool is_guarded;
    bool indexes_tensor;
    bool is_in_kernel;
} Suspect;

/* A product is judged when the root ends, since it matters whether other code computes it in 64 bits. */
typedef struct {
    GArray *suspects;
    GArray *wide;       /* of Term */
    GHashTable *noted;  /* the names of the functions that have their one note */
    GHashTable *warned; /* the name of a function to its one warning */
} Products;

static void begin(Engine *engine) {
    *(Products *)check_data(engine, &size_overflow) =
        (Products){g_array_new(false, false, sizeof(Suspect)), g_array_new(false, false, sizeof(Term)),
                   g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
}

/* Whether the path has compared some product or total with about 2^31, or divided that to do so. */
static bool minds_overflow(const State *state) {
    for (const Fact *fact = state->facts; fact < state->facts + state->fact_count; fact++) {
        for (const Monomial *part = fact->sum->monomials; part < fact->sum->monomials + fact->sum->count; part++) {
            const Symbol *first = symbol_get(&state->engine->terms, part->factors[0]);
            bool is_total =
                part->factors[1] || first->input == INPUT_COUNT || (!first->input && first->kind != SYMBOL_OPERATION);
            if (is_total ? fact->high > INT32_MAX / 16 && fact->high <= UINT32_MAX
                         : first->kind == SYMBOL_OPERATION && !first->left.sum && first->left.constant > INT32_MAX / 16)
                return true;
        }
    }
    return false;
}

static bool is_in_kernel(const Context *context) {
    while (context && !context->function->is_kernel)
        context = context->caller;
    return context;
}

/* `indexed` may be NULL. */
static void note_use(const State *state, Value number, const char *role, const Region *indexed) {
    const Products *products = check_data(state->engine, &size_overflow);
    Derivation derivation = value_derivation(number);
    const NarrowProduct *product = derivation.narrow;
    if (number.kind != VALUE_NUMBER || state->engine->root_kind == ROOT_LIFE || state->retraces_main ||
        state->skipped_loop)
        return;
    if (!product) {
        if (derivation.is_wide)
            g_array_append_val(products->wide, number.term);
        return;
    }
    Suspect suspect = {.product = product,
                       .use = current_site(state),
                       .role = role,
                       .is_guarded = minds_overflow(state),
                       .indexes_tensor = indexed && indexed->is_tensor,
                       .is_in_kernel = is_in_kernel(product->site.context)};
    g_array_append_val(products->suspects, suspect);
}

static bool check_call(const Call *call) {
    if (call->api && call->api->family != API_LIBC && call_argument(call, ARG_BYTES).is_present)
        note_use(call->state, call_argument(call, ARG_BYTES).value, "a size", NULL);
    return false;
}

static bool check_launch(const Launch *launch) {
    const State *state = launch->call->state;
    const NarrowProduct *threads = value_derivation(launch->grid[0]).narrow;
    if (threads && threads->factors >= SURE_FACTORS &&
        input_within(&state->engine->terms, threads->term, INPUT_DIMENSION))
        note_use(state, launch->grid[0], "a count of threads", NULL);
    for (uint32_t i = 0; launch->kernel && i < MIN(launch->argument_count, launch->kernel->parameter_count); i++) {
        const IrType *type = launch->kernel->locals[i].type;
        if (type->kind == IR_TYPE_INTEGER && type->size == sizeof(int64_t))
            note_use(state, launch->arguments[i].value, "a 64-bit argument", NULL);
    }
    return false;
}

static bool check_use(const NarrowUse *use) {
    note_use(use->state, use->number, use->memory ? "an offset" : "a size", use->memory);
    return false;
}

static bool is_wide_elsewhere(const Products *products, Term term) {
    for (guint i = 0; term.sum && term.sum->count == 1 && i < products->wide->len; i++) {
        const Sum *wide = g_array_index(products->wide, Term, i).sum;
        for (uint32_t k = 0; wide && k < wide->count; k++)
            if (!memcmp(wide->monomials[k].factors, term.sum->monomials[0].factors, sizeof wide->monomials[k].factors))
                return true;
    }
    return false;
}

/* What a kernel computes alike in all its blocks mostly indexes a small table. */
static bool is_likely(const Products *products, const Suspect *suspect) {
    const NarrowProduct *product = suspect->product;
    if (suspect->is_guarded || product->is_coarse || (suspect->is_in_kernel && !product->is_position))
        return false;
    return product->factors >= SURE_FACTORS || is_wide_elsewhere(products, product->term);
}

/* A program's sizes are mostly its author's to choose. */
static bool deserves_note(const Engine *engine, const Suspect *suspect) {
    const FunctionInfo *root = function_info(&engine->graph, context_root(suspect->use.context)->function);
    return !root->is_reached_from_main && !suspect->product->is_coarse &&
           (!suspect->is_in_kernel || suspect->product->is_position || suspect->indexes_tensor);
}

static bool has_note_on(const Finding *finding, const IrLocation *location) {
    for (guint i = 0; i < finding->notes->len; i++)
        if (g_array_index(finding->notes, Note, i).place.line == (int)location->line)
            return true;
    return finding->place.line == (int)location->line;
}

/* A function that indexes in 32 bits does so throughout, so its later products are notes of the first. */
static void judge(Engine *engine, const Products *products, const Suspect *suspect, bool is_sure) {
    const NarrowProduct *product = suspect->product;
    void *function = (void *)product->site.context->function->name;
    Finding *warning = g_hash_table_lookup(products->warned, function);
    if (warning && is_sure && !has_note_on(warning, product->site.location))
        finding_note_at(warning, product->site, "so can this one");
    if (warning || (!is_sure && !(deserves_note(engine, suspect) && g_hash_table_add(products->noted, function))))
        return;
    const char *contrast = is_wide_elsewhere(products, product->term) ? ", though other code computes it in 64" : "";
    g_autofree char *factors = g_strdup_printf(" of %u unbounded values", product->factors);
    Finding *finding = finding_at(product->site, RULE_SIZE_OVERFLOW, is_sure ? SEVERITY_WARNING : SEVERITY_NOTE,
                                  "this product%s can overflow 32 bits before it becomes %s%s",
                                  product->factors > 1 ? factors : "", suspect->role, contrast);
    if (suspect->use.location->line != product->site.location->line)
        finding_note_at(finding, suspect->use, "it is used here");
    finding_commit(engine, finding);
    if (is_sure)
        g_hash_table_insert(products->warned, function,
                            finding_committed(engine, RULE_SIZE_OVERFLOW, place_of(product->site.location)));
}

static void end_root(Engine *engine) {
    const Products *products = check_data(engine, &size_overflow);
    for (int is_sure = 1; is_sure >= 0; is_sure--)
        for (guint i = 0; i < products->suspects->len; i++)
            if (is_likely(products, &g_array_index(products->suspects, Suspect, i)) == is_sure)
                judge(engine, products, &g_array_index(products->suspects, Suspect, i), is_sure);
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
