/* Three steps: take what the cache has, build the precompiled headers that the rest need, and parse the rest. A cache
 * entry is one file, so that the IR cannot be paired with another parse's manifest:
 *
 *     the manifest's size (32 bits), the manifest, the IR */
#include "analyzer/project/parsing/parse.h"

#include "analyzer/frontend/frontend.h"
#include "analyzer/ir/serialize.h"
#include "analyzer/project/files/paths.h"
#include "analyzer/project/parsing/precompile.h"
#include "analyzer/project/parsing/trials.h"
#include "analyzer/project/settings/limits.h"
#include "analyzer/project/units/unit.h"
#include "analyzer/project/workers/inputs.h"
#include "analyzer/project/workers/pool.h"

#include <string.h>

enum { STALL_SECONDS = 15, PRECOMPILE_STALL_SECONDS = 600 /* it may be waiting for another run */ };
/* The first byte of a worker's answer. */
enum { ANSWER_IR = 'I', ANSWER_FAILURE = 'F' };

typedef struct {
    const Source *source;
    Unit *unit;
    const char *key;
    Precompiled *header; /* may be NULL */
} Job;

typedef struct {
    const Toolkit *toolkit;
    const Cache *cache;
    int file_seconds;
    GArray *jobs;
    GHashTable *headers; /* key to Precompiled */
    GPtrArray *unbuilt;  /* of Precompiled */
} Parsing;

typedef struct {
    IrUnit *ir; /* NULL after a failure */
    GError *error;
    GPtrArray *dependencies;
    const Precompiled *header;
} Attempt;

static const char *source_key(const Source *source, const Toolkit *toolkit) {
    g_autoptr(GPtrArray) arguments = flags_to_arguments(source->flags);
    g_autofree char *subject =
        g_strconcat(source->include_digest, flags_identity(source->flags), source->path, "\n", source->instances, NULL);
    return parse_key(arguments, toolkit, subject);
}

/* Where a new header could take the place of one that was read. */
static GPtrArray *watched_folders(const Source *source, const Toolkit *toolkit) {
    GPtrArray *folders = search_folders(source->flags, toolkit);
    g_ptr_array_extend(folders, source->computed_folders, NULL, NULL);
    return folders;
}

static GBytes *load_entry(const Parsing *parsing, const Job *job) {
    g_autoptr(GBytes) entry = cache_get(parsing->cache, job->key, "ir");
    guint32 manifest_size;
    if (!entry || g_bytes_get_size(entry) < sizeof manifest_size)
        return NULL;
    memcpy(&manifest_size, g_bytes_get_data(entry, NULL), sizeof manifest_size);
    size_t ir_start = sizeof manifest_size + manifest_size;
    if (ir_start > g_bytes_get_size(entry))
        return NULL;
    g_autoptr(GBytes) manifest = g_bytes_new_from_bytes(entry, sizeof manifest_size, manifest_size);
    g_autoptr(GPtrArray) folders = watched_folders(job->source, parsing->toolkit);
    if (!inputs_are_current(manifest, folders, INPUTS_SAME_CONTENT))
        return NULL;
    return g_bytes_new((const char *)g_bytes_get_data(entry, NULL) + ir_start, g_bytes_get_size(entry) - ir_start);
}

static void store_entry(const Parsing *parsing, const Job *job, const Attempt *attempt, GBytes *ir,
                        struct timespec start) {
    g_autoptr(GString) entry = g_string_new(NULL);
    if (!inputs_add_files(entry, attempt->dependencies, start))
        return;
    if (attempt->header)
        inputs_add_manifest(entry, attempt->header->manifest);
    for (uint32_t i = 0; i < attempt->ir->gap_count; i++)
        if (attempt->ir->gaps[i].missing_header)
            inputs_add_missing(entry, attempt->ir->gaps[i].missing_header);
    g_autoptr(GPtrArray) folders = watched_folders(job->source, parsing->toolkit);
    inputs_seal(entry, folders);
    guint32 manifest_size = entry->len;
    g_string_prepend_len(entry, (const char *)&manifest_size, sizeof manifest_size);
    g_string_append_len(entry, g_bytes_get_data(ir, NULL), (gssize)g_bytes_get_size(ir));
    cache_put(parsing->cache, job->key, "ir", entry->str, entry->len);
}

static GPtrArray *terminated(const GPtrArray *words) {
    GPtrArray *copy = g_ptr_array_copy((GPtrArray *)words, NULL, NULL);
    g_ptr_array_add(copy, NULL);
    return copy;
}

static Attempt attempt_parse(const Parsing *parsing, const Source *source, const Precompiled *header) {
    g_autoptr(GPtrArray) arguments = flags_to_arguments(source->flags);
    g_autoptr(GPtrArray) compiler_macros = terminated(source->flags->compiler_macros);
    g_autoptr(GPtrArray) settled_macros = terminated(source->flags->settled_macros);
    g_autofree void **headers = g_hash_table_get_keys_as_array(source->headers, NULL);
    ParseRequest request = {source->path,
                            (const char *const *)arguments->pdata,
                            parsing->toolkit->path,
                            header ? precompiled_path(header, parsing->cache) : NULL,
                            (const char *const *)compiler_macros->pdata,
                            (const char *const *)settled_macros->pdata,
                            (const char *const *)headers,
                            source->instances,
                            false};
    Attempt attempt = {.dependencies = g_ptr_array_new_with_free_func(g_free), .header = header};
    attempt.ir = frontend_parse(&request, attempt.dependencies, &attempt.error);
    return attempt;
}

static void clear_attempt(Attempt *attempt) {
    g_clear_pointer(&attempt->ir, ir_unit_free);
    g_clear_error(&attempt->error);
    g_ptr_array_unref(attempt->dependencies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, clear_attempt)

/* Headers that the source did not ask for can clash with its names, as a global `count` does after "using namespace
 * std". Errors are put down to that unless a missing header explains them, or they begin with a missing name. */
static bool may_have_clashed(const IrUnit *ir) {
    static const char *const symptoms[] = {"ambiguous", "redefinition", "conflict"};
    bool misses_header = false;
    for (uint32_t i = 0; i < ir->gap_count; i++) {
        misses_header |= ir->gaps[i].missing_header != NULL;
        for (size_t j = 0; ir->gaps[i].message && j < G_N_ELEMENTS(symptoms); j++)
            if (strstr(ir->gaps[i].message, symptoms[j]))
                return true;
    }
    static const char *const lacks[] = {"use of undeclared identifier", "no member named", "unknown type name", NULL};
    return !misses_header && ir_unit_loses_code(ir) &&
           !(ir->gaps[0].message && has_any_prefix(ir->gaps[0].message, lacks));
}

static Attempt best_parse(const Parsing *parsing, const Job *job) {
    const Precompiled *header = job->header;
    while (header && !header->manifest)
        header = header->base;
    Attempt first = attempt_parse(parsing, job->source, header);
    if (!header || (first.ir && !(header->adds_headers && !header->is_essential && may_have_clashed(first.ir))))
        return first;
    Attempt plain = attempt_parse(parsing, job->source, NULL);
    if (!first.ir && plain.ir)
        precompiled_discard(header, parsing->cache);
    bool plain_is_better = !first.ir || (plain.ir && plain.ir->gap_count < first.ir->gap_count);
    clear_attempt(plain_is_better ? &first : &plain);
    return plain_is_better ? plain : first;
}

static GBytes *answer(char kind, const void *data, size_t size) {
    return g_string_free_to_bytes(g_string_append_len(g_string_append_c(g_string_new(NULL), kind), data, (gssize)size));
}

static GBytes *run_parse(void *context, guint index) {
    const Parsing *parsing = context;
    const Job *job = &g_array_index(parsing->jobs, Job, index);
    struct timespec start = inputs_now();
    g_auto(Attempt) attempt = best_parse(parsing, job);
    if (!attempt.ir)
        return answer(ANSWER_FAILURE, attempt.error->message, strlen(attempt.error->message));
    g_autoptr(GBytes) ir = ir_serialize(attempt.ir);
    store_entry(parsing, job, &attempt, ir, start);
    return answer(ANSWER_IR, g_bytes_get_data(ir, NULL), g_bytes_get_size(ir));
}

static void finish_parse(void *context, guint index, JobEnd end, GBytes *result) {
    const Parsing *parsing = context;
    Unit *unit = g_array_index(parsing->jobs, Job, index).unit;
    if (end != JOB_DONE) {
        unit->failure = intern_take(g_strconcat("the parser ", pool_describe_end(end, parsing->file_seconds), NULL));
        return;
    }
    size_t size;
    const char *data = g_bytes_get_data(result, &size);
    if (data[0] == ANSWER_IR)
        unit_set_bytes(unit, g_bytes_new_from_bytes(result, 1, size - 1));
    else
        unit->failure = intern_take(g_strndup(data + 1, size - 1));
    g_bytes_unref(result);
}

static GBytes *run_precompile(void *context, guint index) {
    const Parsing *parsing = context;
    precompiled_build(parsing->unbuilt->pdata[index], parsing->cache, parsing->toolkit);
    return g_bytes_new(NULL, 0);
}

/* A header that could not be built is done without. */
static void finish_precompile(void *context, guint index, G_GNUC_UNUSED JobEnd end, GBytes *result) {
    const Parsing *parsing = context;
    precompiled_load(parsing->unbuilt->pdata[index], parsing->cache);
    g_bytes_unref(result);
}

static void plan_unit(const Parsing *parsing, const Source *source, Unit *unit) {
    unit->failure = source->refusal;
    unit->variant = source->variant;
    unit->is_trial = source->is_trial;
    unit->is_tentative = file_is_header(source->path) && !source->is_named;
    if (unit->failure)
        return;
    Job job = {source, unit, source_key(source, parsing->toolkit), NULL};
    GBytes *cached = load_entry(parsing, &job);
    if (cached) {
        unit_set_bytes(unit, cached);
        return;
    }
    job.header = precompiled_choose(parsing->headers, source, parsing->toolkit);
    g_array_append_val(parsing->jobs, job);
}

static bool precompile_level(Parsing *parsing, int level, const Options *options, GError **error) {
    g_ptr_array_set_size(parsing->unbuilt, 0);
    GHashTableIter all;
    g_hash_table_iter_init(&all, parsing->headers);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        Precompiled *header = value;
        if (header->level == level && (!header->base || header->base->manifest) &&
            !precompiled_load(header, parsing->cache))
            g_ptr_array_add(parsing->unbuilt, header);
    }
    int seconds = MAX(options->file_seconds, DEFAULT_FILE_SECONDS) * PRECOMPILE_TIME_FACTOR;
    return pool_run(&(Pool){"precompiling headers", parsing->unbuilt->len, options->jobs, seconds,
                            PRECOMPILE_STALL_SECONDS, false, parsing, run_precompile, finish_precompile},
                    error);
}

/* Those that have no unit yet. */
static bool parse_new_sources(const Project *project, const Options *options, const Cache *cache, GPtrArray *units,
                              GError **error) {
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Job));
    g_autoptr(GHashTable) headers = precompiled_table_new();
    g_autoptr(GPtrArray) unbuilt = g_ptr_array_new();
    Parsing parsing = {project->toolkit, cache, options->file_seconds, jobs, headers, unbuilt};
    for (guint i = units->len; i < project->sources->len; i++) {
        const Source *source = project->sources->pdata[i];
        plan_unit(&parsing, source, units_add(units, source->path));
    }
    for (int level = 0; level < PRECOMPILED_LEVELS; level++)
        if (!precompile_level(&parsing, level, options, error))
            return false;
    Pool parse = {"parsing", jobs->len, options->jobs, options->file_seconds, STALL_SECONDS,
                  false,     &parsing,  run_parse,     finish_parse};
    return pool_run(&parse, error);
}

bool parse_project(Project *project, const Options *options, const Config *config, const Cache *cache, GPtrArray *units,
                   GError **error) {
    enum { MAX_ROUNDS = 5 };
    for (int round = 1; units->len < project->sources->len; round++) {
        if (!parse_new_sources(project, options, cache, units, error))
            return false;
        for (guint i = 0; i < units->len; i++)
            unit_load(units->pdata[i]);
        if (round < MAX_ROUNDS)
            trials_add(project, units, config);
    }
    units_sort(units);
    return true;
}
