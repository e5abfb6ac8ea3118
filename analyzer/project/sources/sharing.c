/* Two files share a function when one defines it and the other calls it. Names alone would join unrelated programs, so
 * the files must also lie in one folder, include one header, or be the only place where the name is defined. Sharing
 * is followed for a few steps only: in a large program it would reach every file. */
#include "analyzer/project/sources/sharing.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/scan.h"
#include "analyzer/project/sources/source.h"

enum { MAX_STEPS = 3 };

/* Names, each to a list of Sources. */
typedef struct {
    GHashTable *definers;
    GHashTable *callers;
} Index;

static void index_names(GHashTable *index, GHashTable *names, const Source *source) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);) {
        GPtrArray *sources = g_hash_table_lookup(index, name);
        if (!sources)
            g_hash_table_insert(index, name, sources = g_ptr_array_new());
        g_ptr_array_add(sources, (void *)source);
    }
}

static bool are_neighbours(const Source *a, const Source *b) {
    GHashTableIter headers;
    g_hash_table_iter_init(&headers, a->headers);
    for (void *header; g_hash_table_iter_next(&headers, &header, NULL);)
        if (g_hash_table_contains(b->headers, header))
            return true;
    return path_folder(a->path) == path_folder(b->path);
}

/* Whether a chosen file stands in `partners` under one of `names`. */
static bool has_partner(const Source *source, GHashTable *names, GHashTable *partners, const Index *index,
                        GHashTable *chosen) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);) {
        const GPtrArray *others = g_hash_table_lookup(partners, name);
        const GPtrArray *definers = g_hash_table_lookup(index->definers, name);
        for (guint i = 0; others && i < others->len; i++) {
            const Source *other = others->pdata[i];
            if (!g_hash_table_contains(chosen, other))
                continue;
            bool both_are_programs =
                scan_defines_main(scan_file(source->path)) && scan_defines_main(scan_file(other->path));
            if (!both_are_programs && (definers->len == 1 || are_neighbours(source, other)))
                return true;
        }
    }
    return false;
}

void sharing_add_host_files(GHashTable *chosen, const GPtrArray *candidates) {
    g_autoptr(GHashTable) definers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Index index = {definers, callers};
    for (guint i = 0; i < candidates->len; i++) {
        const Source *source = candidates->pdata[i];
        index_names(definers, scan_file(source->path)->defined_functions, source);
        index_names(callers, scan_file(source->path)->called_functions, source);
    }
    for (int step = 0; step < MAX_STEPS; step++) {
        g_autoptr(GPtrArray) reached = g_ptr_array_new();
        for (guint i = 0; i < candidates->len; i++) {
            Source *source = candidates->pdata[i];
            const Scan *scan = scan_file(source->path);
            if (!g_hash_table_contains(chosen, source) &&
                (has_partner(source, scan->defined_functions, callers, &index, chosen) ||
                 has_partner(source, scan->called_functions, definers, &index, chosen)))
                g_ptr_array_add(reached, source);
        }
        for (guint i = 0; i < reached->len; i++)
            g_hash_table_add(chosen, reached->pdata[i]);
    }
}
