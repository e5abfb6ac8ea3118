#include "analyzer/project/sources/inclusion.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/scan.h"

GHashTable *included_files(const GPtrArray *sources) {
    GHashTable *included = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        GHashTableIter headers;
        g_hash_table_iter_init(&headers, source->headers);
        for (void *path, *is_certain; g_hash_table_iter_next(&headers, &path, &is_certain);)
            if (file_is_source(path) ? is_certain && !source->refusal : true)
                g_hash_table_add(included, path);
    }
    return included;
}

GHashTable *included_by_source_files(const GPtrArray *sources) {
    g_autoptr(GPtrArray) source_files = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++)
        if (file_is_source(((const Source *)sources->pdata[i])->path))
            g_ptr_array_add(source_files, sources->pdata[i]);
    return included_files(source_files);
}

/* A test driver may include a whole program and switch its main off, so a file with a main stands alone too. */
static bool stands_alone(const Source *source, GHashTable *included, GHashTable *in_sources) {
    if (source->is_named && !file_is_source(source->path))
        return !g_hash_table_contains(in_sources, source->path);
    return source->has_command || !g_hash_table_contains(source->is_named ? in_sources : included, source->path) ||
           scan_defines_main(scan_file(source->path));
}

static void choose(Source *source, GPtrArray *standalone, GHashTable *reached) {
    g_ptr_array_add(standalone, source);
    g_hash_table_add(reached, (void *)source->path);
    GHashTableIter headers;
    g_hash_table_iter_init(&headers, source->headers);
    for (void *path; g_hash_table_iter_next(&headers, &path, NULL);)
        g_hash_table_add(reached, path);
}

/* Files that include each other have no outermost one. This gives the one that includes most, and of equals the last,
 * since a library's main header comes after its parts. NULL once all are reached. */
static Source *widest_unreached(const GPtrArray *all, GHashTable *reached) {
    Source *widest = NULL;
    for (guint i = 0; i < all->len; i++) {
        Source *source = all->pdata[i];
        if (!g_hash_table_contains(reached, source->path) &&
            (!widest || g_hash_table_size(source->headers) >= g_hash_table_size(widest->headers)))
            widest = source;
    }
    return widest;
}

GPtrArray *standalone_sources(const GPtrArray *all) {
    g_autoptr(GHashTable) in_sources = included_by_source_files(all);
    g_autoptr(GHashTable) included = included_files(all);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    GPtrArray *standalone = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (stands_alone(all->pdata[i], included, in_sources))
            choose(all->pdata[i], standalone, reached);
    for (Source *source; (source = widest_unreached(all, reached));)
        choose(source, standalone, reached);
    return standalone;
}
