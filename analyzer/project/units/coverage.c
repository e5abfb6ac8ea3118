#include "analyzer/project/units/coverage.h"

#include "analyzer/project/files/paths.h"

static const GPtrArray *readers_of(const Coverage *coverage, const char *file) {
    return g_hash_table_lookup(coverage->readers, path_physical(file));
}

static bool is_same_code(const IrUnread *a, const IrUnread *b) {
    return a->location.line == b->location.line && a->is_template == b->is_template &&
           (a->location.file == b->location.file || path_physical(a->location.file) == path_physical(b->location.file));
}

static bool lists(const IrUnit *ir, const IrUnread *unread) {
    for (uint32_t i = 0; i < ir->unread_count; i++)
        if (is_same_code(&ir->unread[i], unread))
            return true;
    return false;
}

/* A unit that does not list a template may just have it in a branch that is shut. */
static bool compiles(const IrUnit *ir, const IrUnread *unread) {
    if (lists(ir, unread))
        return false;
    for (uint32_t i = 0; unread->is_discarded && i < ir->unread_count; i++)
        if (ir_unread_holds(&ir->unread[i], unread->location.file, unread->location.line))
            return false;
    for (uint32_t i = 0; unread->is_template && i < ir->function_count; i++) {
        const IrFunction *function = ir->functions[i];
        if (function->block_count &&
            ir_unread_holds(unread, function->blocks[0].location.file, function->blocks[0].location.line))
            return true;
    }
    return !unread->is_template;
}

static const IrGap *first_loss(const IrUnit *ir, const IrUnread *unread) {
    for (const IrGap *gap = ir->gaps; gap < ir->gaps + ir->gap_count; gap++)
        if (gap->loses_code && ir_unread_holds(unread, gap->location.file, gap->location.line))
            return gap;
    return NULL;
}

const char *coverage_trial_variant(const char *host, const IrUnread *unread, int attempt) {
    g_autofree char *own =
        unread->is_template ? g_strdup_printf("instances %d", attempt + 1) : g_strdup(unread->trials[attempt]);
    return host ? intern_take(g_strconcat(host, " ", own, NULL)) : g_intern_string(own);
}

/* Returns false if it is no hole. */
static bool judge(Hole *hole, const GPtrArray *readers, const Unit *host) {
    const IrUnread *unread = hole->unread;
    hole->fate = unread->is_template || unread->trials[0] ? HOLE_OPEN : HOLE_SHUT;
    hole->host_is_partial = !host->is_trial && ir_unit_loses_code(host->ir);
    const char *own_trial =
        hole->fate == HOLE_OPEN && !unread->is_template ? coverage_trial_variant(host->variant, unread, 0) : NULL;
    for (guint i = 0; readers && i < readers->len; i++) {
        const Unit *unit = readers->pdata[i];
        if (!compiles(unit->ir, unread)) {
            hole->fate =
                MAX(hole->fate,
                    own_trial && unit->variant == own_trial && unit->path == host->path ? HOLE_SHUT : HOLE_OPEN);
        } else if (!unit->is_trial) {
            return false;
        } else {
            const IrGap *loss = first_loss(unit->ir, unread);
            hole->error = hole->error ? hole->error : loss;
            hole->fate = MAX(hole->fate, loss ? HOLE_BROKEN : HOLE_FILLED);
        }
    }
    return true;
}

/* Of the units that list the same code, the first that has a trial for it is its host. Builds come before trials. */
static void collect_holes(GPtrArray *holes, GHashTable *known, const GPtrArray *units, bool of_trials,
                          const Config *config) {
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (uint32_t j = 0; unit->ir && unit->is_trial == of_trials && j < unit->ir->unread_count; j++) {
            const IrUnread *unread = &unit->ir->unread[j];
            const char *key = intern_format("%d:%u:%s", unread->is_template, unread->location.line,
                                            path_physical(unread->location.file));
            Hole *hole = g_hash_table_lookup(known, key);
            if (!hole && !config_excludes_path(config, unread->location.file)) {
                g_ptr_array_add(holes, hole = g_new(Hole, 1));
                g_hash_table_insert(known, (void *)key, hole);
                *hole = (Hole){.unread = unread, .host = i};
            } else if (hole && !of_trials && !hole->unread->trials[0] && unread->trials[0]) {
                *hole = (Hole){.unread = unread, .host = i};
            }
        }
    }
}

static void note_reader(GHashTable *readers, Unit *unit) {
    for (uint32_t i = 0; unit->ir && i < unit->ir->files.count; i++) {
        const char *file = path_physical(unit->ir->files.all[i]);
        if (!g_hash_table_contains(readers, file))
            g_hash_table_insert(readers, (void *)file, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(readers, file), unit);
    }
}

Coverage *coverage_new(const GPtrArray *units, const Config *config) {
    Coverage *coverage = g_new(Coverage, 1);
    *coverage = (Coverage){g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = 0; i < units->len; i++)
        note_reader(coverage->readers, units->pdata[i]);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    collect_holes(listed, known, units, false, config);
    collect_holes(listed, known, units, true, config);
    for (guint i = 0; i < listed->len; i++) {
        Hole *hole = listed->pdata[i];
        if (judge(hole, readers_of(coverage, hole->unread->location.file), units->pdata[hole->host]))
            g_ptr_array_add(coverage->holes, hole);
        else
            g_free(hole);
    }
    return coverage;
}

void coverage_free(Coverage *coverage) {
    g_ptr_array_unref(coverage->holes);
    g_hash_table_unref(coverage->readers);
    g_free(coverage);
}

bool coverage_has_read(const Coverage *coverage, const char *file) {
    return readers_of(coverage, file) != NULL;
}

bool coverage_is_from_trial(const Coverage *coverage, const char *file, uint32_t line) {
    file = g_intern_string(file);
    for (guint i = 0; i < coverage->holes->len; i++)
        if (ir_unread_holds(((const Hole *)coverage->holes->pdata[i])->unread, file, line))
            return true;
    const GPtrArray *readers = file ? readers_of(coverage, file) : NULL;
    for (guint i = 0; readers && i < readers->len; i++)
        if (!((const Unit *)readers->pdata[i])->is_trial)
            return false;
    return readers != NULL;
}
