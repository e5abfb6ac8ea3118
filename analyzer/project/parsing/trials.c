#include "analyzer/project/parsing/trials.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/scan.h"
#include "analyzer/project/settings/limits.h"
#include "analyzer/project/units/coverage.h"

typedef struct {
    Project *project;
    guint parsed;        /* the sources from here on are new */
    GHashTable *indexes; /* "path\nvariant" to one more than the index of that source */
    GHashTable *counts;  /* path to its number of trials */
} Trials;

static const char *source_name(const char *path, const char *variant) {
    return intern_take(g_strconcat(path, "\n", variant, NULL));
}

static void note_source(const Trials *trials, guint index) {
    const Source *source = trials->project->sources->pdata[index];
    g_hash_table_insert(trials->indexes, (void *)source_name(source->path, source->variant),
                        GUINT_TO_POINTER(index + 1));
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(trials->counts, source->path));
    g_hash_table_insert(trials->counts, (void *)source->path, GUINT_TO_POINTER(count + source->is_trial));
}

static void add_source(const Trials *trials, Source *source) {
    source_follow_includes(source, trials->project->toolkit);
    g_ptr_array_add(trials->project->sources, source);
    note_source(trials, trials->project->sources->len - 1);
}

static void apply_flags(Flags *flags, const char *trial) {
    g_auto(GStrv) words = g_strsplit(trial, " ", -1);
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, "-D_"))
            flags_add_compiler_macro(flags, *word + strlen("-D"));
        else
            flags_add_arguments(flags, (char *[]){*word, NULL}, NULL);
    }
}

/* Returns whether that trial is still to be parsed. */
static bool try(const Trials *trials, const Hole *hole, int attempt) {
    const Source *host = trials->project->sources->pdata[hole->host];
    const char *trial = hole->unread->trials[attempt];
    const char *variant = coverage_trial_variant(host->variant, hole->unread, attempt);
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(trials->indexes, source_name(host->path, variant)));
    if (index ? index <= trials->parsed
              : GPOINTER_TO_UINT(g_hash_table_lookup(trials->counts, host->path)) >= MAX_TRIALS)
        return false;
    Source *source = index ? trials->project->sources->pdata[index - 1]
                           : source_new(host->path, host->root, flags_copy(host->flags));
    if (hole->unread->is_template && !(source->instances && strstr(source->instances, trial)))
        source->instances = intern_take(g_strconcat(trial, "\n", source->instances, NULL));
    if (index)
        return true;
    if (!hole->unread->is_template)
        apply_flags(source->flags, trial);
    source->variant = variant;
    source->has_command = host->has_command;
    source->is_trial = true;
    add_source(trials, source);
    return true;
}

/* A header may be included only under a condition that no parse met. */
static void add_unread_headers(const Trials *trials, const Coverage *coverage, const Source *host,
                               const Config *config) {
    g_autofree void **headers = g_hash_table_get_keys_as_array(host->headers, NULL);
    qsort(headers, g_hash_table_size(host->headers), sizeof *headers, compare_strings);
    for (void **path = headers; *path; path++) {
        if (!scan_file(*path)->calls_cuda || coverage_has_read(coverage, *path) ||
            config_excludes_path(config, *path) || g_hash_table_contains(trials->indexes, source_name(*path, NULL)))
            continue;
        Source *source = source_new(*path, host->root, flags_copy(host->flags));
        source->has_command = host->has_command;
        add_source(trials, source);
    }
}

void trials_add(Project *project, const GPtrArray *units, const Config *config) {
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Trials trials = {project, units->len, indexes, counts};
    for (guint i = 0; i < units->len; i++)
        note_source(&trials, i);
    g_autoptr(Coverage) coverage = coverage_new(units, config);
    for (guint i = 0; i < coverage->holes->len; i++) {
        const Hole *hole = coverage->holes->pdata[i];
        for (int attempt = 0; hole->fate != HOLE_FILLED && attempt < IR_TRIALS && hole->unread->trials[attempt];
             attempt++)
            if (try(&trials, hole, attempt))
                break;
    }
    /* Last, since a trial may include them. */
    for (guint i = 0, count = project->sources->len; count == units->len && i < count; i++)
        if (((const Unit *)units->pdata[i])->ir)
            add_unread_headers(&trials, coverage, project->sources->pdata[i], config);
}
