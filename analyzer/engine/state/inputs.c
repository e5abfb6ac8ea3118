#include "analyzer/engine/state/inputs.h"

enum { MAX_DEPTH = 4 };

static Symbol *symbol_of(const Engine *engine, Value value) {
    return value.kind == VALUE_NUMBER ? term_plain_symbol(&engine->terms, value.term) : NULL;
}

void input_mark(Engine *engine, Value value, const IrType *type, const char *name) {
    Symbol *symbol = symbol_of(engine, value);
    if (!symbol || symbol->input || engine->root_kind != ROOT_FUNCTION || !type || type->kind != IR_TYPE_INTEGER)
        return;
    symbol->input = type->size == sizeof(int64_t) ? INPUT_WIDE : INPUT_NARROW;
    symbol->name = name;
}

void input_name(Engine *engine, Value value, const char *name) {
    Symbol *symbol = symbol_of(engine, value);
    if (symbol && symbol->input && !symbol->name)
        symbol->name = name;
}

void input_rename(Engine *engine, Value value, const char *name) {
    Symbol *symbol = symbol_of(engine, value);
    if (symbol && symbol->name && name && strlen(name) > strlen(symbol->name))
        symbol->name = name;
}

static const Symbol *search(const Terms *terms, Term term, Input least, int depth) {
    FOR_EACH_MONOMIAL (monomial, term) {
        for (int k = 0; k < monomial_degree(monomial); k++) {
            const Symbol *symbol = symbol_get(terms, monomial->factors[k]),
                         *found = symbol->input >= least ? symbol : NULL;
            if (symbol->kind == SYMBOL_OPERATION && depth < MAX_DEPTH) {
                found = search(terms, symbol->left, least, depth + 1);
                found = found ? found : search(terms, symbol->right, least, depth + 1);
            }
            if (found)
                return found;
        }
    }
    return NULL;
}

const Symbol *input_within(const Terms *terms, Term term, Input least) {
    return search(terms, term, least, 0);
}
