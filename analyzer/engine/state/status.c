#include "analyzer/engine/state/status.h"

enum { MAX_STATUS_DEPTH = 16 };

void status_visit(const Engine *engine, Term term, StatusVisitor *visit, void *data, int depth) {
    FOR_EACH_MONOMIAL (monomial, term) {
        for (int k = 0; k < monomial_degree(monomial); k++) {
            const Symbol *symbol = symbol_get(&engine->terms, monomial->factors[k]);
            if (symbol->status) {
                visit(symbol->status, data);
            } else if (symbol->from_status && depth < MAX_STATUS_DEPTH) {
                status_visit(engine, symbol->left, visit, data, depth + 1);
                status_visit(engine, symbol->right, visit, data, depth + 1);
            }
        }
    }
}

static void cover(void *use, void *unused G_GNUC_UNUSED) {
    ((StatusUse *)use)->is_covered = true;
}

static void mark_read(Status *status, void *unused G_GNUC_UNUSED) {
    status->use->is_read = true;
    path_list_drain(status->covers, cover, NULL);
}

static void mark_asserted(Status *status, void *unused G_GNUC_UNUSED) {
    status->use->is_asserted = true;
}

void status_mark_seen(Engine *engine, Term term) {
    status_visit(engine, term, mark_read, NULL, 0);
}

void status_mark_asserted(Engine *engine, Term term) {
    status_visit(engine, term, mark_asserted, NULL, 0);
}

void status_cover_all(State *state) {
    path_list_drain(state->thread.unchecked, cover, NULL);
    state->thread.unchecked = NULL;
    state->thread.failure = NULL;
    state->thread.failure_tolerated = false;
}
