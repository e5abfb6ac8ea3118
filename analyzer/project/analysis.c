/* A program's outcome is a JSON object, the same from a worker and from the cache:
 *
 *     {"findings": [...], "gaps": [{"file", "function", "reason"}], "functions": [a digest of each that ran]}
 *
 * It is keyed by the program's IR, the configuration and this build. Outcomes reach the report in the programs' order,
 * whichever worker ends first. */
#include "analyzer/project/analysis.h"

#include "analyzer/checks/checks.h"
#include "analyzer/engine/engine.h"
#include "analyzer/identity/identity.h"
#include "analyzer/project/files/paths.h"
#include "analyzer/project/settings/limits.h"
#include "analyzer/project/units/programs.h"
#include "analyzer/project/units/summary.h"
#include "analyzer/project/units/unit.h"
#include "analyzer/project/workers/pool.h"
#include "report/finding_json.h"

#include <pthread.h>
#include <string.h>

enum { STALL_SECONDS = 60 };

typedef struct {
    const IrProgram *program;
    EngineSettings settings;
    const char *key;
    json_t *outcome; /* NULL after a failure */
    JobEnd end;
} Task;

typedef struct {
    const Cache *cache;
    GPtrArray *pending; /* of Task */
} Analysis;

static void add_digests(GPtrArray *parts, const GPtrArray *ir_units, GHashTable *digests) {
    for (guint i = 0; i < ir_units->len; i++)
        g_ptr_array_add(parts, g_hash_table_lookup(digests, ir_units->pdata[i]));
    g_ptr_array_add(parts, "");
}

/* The working directory counts because a stored finding names its file relative to it. */
static const char *program_key(const IrProgram *program, const EngineSettings *settings, GHashTable *digests) {
    const Config *config = settings->config;
    g_autofree char *numbers =
        g_strdup_printf("%d %" G_GUINT64_FORMAT, settings->budget_factor, spaces_digest(settings->spaces, program));
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    const char *fixed[] = {analyzer_identity,
                           numbers,
                           config ? config_identity(config) : "",
                           path_resolve(NULL, "."),
                           program->main ? program->main->usr : "",
                           program->is_trial ? "trial" : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(parts, (void *)fixed[i]);
    add_digests(parts, program->units, digests);
    add_digests(parts, program->own_units, digests);
    g_ptr_array_add(parts, NULL);
    return cache_key((const char *const *)parts->pdata);
}

static json_t *encode_gap(const EngineGap *gap) {
    const char *file = gap->function->location.file;
    g_autofree char *escaped_file = g_strescape(file ? file : "", NULL);
    g_autofree char *name = g_utf8_make_valid(gap->function->name, -1);
    return json_pack("{ssssss}", "file", escaped_file, "function", name, "reason", gap->reason);
}

/* Programs share functions, and a template's instances are one. */
static json_t *encode_functions(const GPtrArray *functions) {
    json_t *digests = json_array();
    for (guint i = 0; i < functions->len; i++) {
        const IrLocation *place = &((const IrFunction *)functions->pdata[i])->location;
        uint64_t digest =
            digest_mix(digest_mix(g_str_hash(place->file ? place->file : ""), place->line), place->column);
        json_array_append_new(digests, json_integer((json_int_t)digest));
    }
    return digests;
}

static void *run_engine(void *data) {
    Task *task = data;
    EngineResult result = engine_analyze(task->program, &task->settings);
    json_t *findings = json_array(), *gaps = json_array();
    for (guint i = 0; i < result.findings->len; i++) {
        json_array_append_new(findings, finding_to_json(result.findings->pdata[i]));
        finding_free(result.findings->pdata[i]);
    }
    for (guint i = 0; i < result.gaps->len; i++)
        json_array_append_new(gaps, encode_gap(&g_array_index(result.gaps, EngineGap, i)));
    task->outcome =
        json_pack("{sososo}", "findings", findings, "gaps", gaps, "functions", encode_functions(result.functions));
    g_ptr_array_unref(result.functions);
    g_ptr_array_unref(result.findings);
    g_array_unref(result.gaps);
    return NULL;
}

static GBytes *run_task(void *context, guint index) {
    const Analysis *analysis = context;
    Task *task = analysis->pending->pdata[index];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)ENGINE_STACK_BYTES * 4); /* sanitizers' frames are larger */
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run_engine, task) != 0)
        abort();
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    char *text = json_dumps(task->outcome, JSON_COMPACT);
    g_clear_pointer(&task->outcome, json_decref);
    cache_put(analysis->cache, task->key, "result", text, strlen(text));
    return g_bytes_new_take(text, strlen(text));
}

/* Takes the bytes, which may be NULL. */
static json_t *decode_outcome(GBytes *bytes) {
    json_t *outcome = bytes ? json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL) : NULL;
    g_bytes_unref(bytes);
    return outcome;
}

static void finish_task(void *context, guint index, JobEnd end, GBytes *result) {
    Task *task = ((const Analysis *)context)->pending->pdata[index];
    task->end = end;
    task->outcome = decode_outcome(result);
}

static void report_gap(Report *report, json_t *gap, GHashTable *told) {
    const char *escaped_file, *function, *reason;
    if (json_unpack(gap, "{ssssss}", "file", &escaped_file, "function", &function, "reason", &reason) != 0 ||
        !g_hash_table_add(told, g_strconcat(escaped_file, "\n", function, NULL)))
        return;
    g_autofree char *file = g_strcompress(escaped_file);
    report_add_gap(report, *file ? file : NULL, "'%s' was analysed only in part: %s", function, reason);
}

/* The rest of a trial's code is judged as the builds compile it. */
static bool concerns_trial(const Finding *finding, const Coverage *coverage) {
    bool does = coverage_is_from_trial(coverage, finding->place.file, finding->place.line);
    for (guint i = 0; !does && i < finding->notes->len; i++) {
        Place place = g_array_index(finding->notes, Note, i).place;
        does = coverage_is_from_trial(coverage, place.file, place.line);
    }
    return does;
}

static bool report_task(Report *report, const Task *task, const Coverage *coverage, int seconds, GHashTable *told,
                        GError **error) {
    if (!task->outcome) {
        report_add_gap(report, ((const IrUnit *)task->program->units->pdata[0])->file, "the analysis of its %s %s",
                       task->program->main ? "program" : "library", pool_describe_end(task->end, seconds));
        return true;
    }
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(task->outcome, "findings"), i, item) {
        Finding *finding = finding_from_json(item, error);
        if (!finding)
            return false;
        if (task->program->is_trial)
            g_array_set_size(finding->edits, 0);
        if (task->program->is_trial && !concerns_trial(finding, coverage))
            finding_free(finding);
        else
            report_add(report, finding);
    }
    json_array_foreach(json_object_get(task->outcome, "gaps"), i, item) {
        report_gap(report, item, told);
    }

    return true;
}

static void count_functions(Report *report, const Task *tasks, guint count) {
    g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
    for (const Task *task = tasks; task < tasks + count; task++) {
        size_t i;
        json_t *digest;
        json_array_foreach(json_object_get(task->outcome, "functions"), i, digest) {
            g_hash_table_add(digests, GSIZE_TO_POINTER(json_integer_value(digest)));
        }
    }
    report_count(report, "functions", "functions", g_hash_table_size(digests));
}

static int compare_largest_first(const void *a, const void *b) {
    return (int)(*(Task *const *)b)->program->units->len - (int)(*(Task *const *)a)->program->units->len;
}

static bool analyse_programs(const GPtrArray *programs, GHashTable *digests, const Coverage *coverage,
                             const Options *options, const Cache *cache, Report *report, GError **error) {
    /* What a field holds in one configuration must not blur what it holds in the usual one. */
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    for (guint i = 0; i < programs->len && !((const IrProgram *)programs->pdata[i])->is_variant; i++)
        g_ptr_array_add(first, programs->pdata[i]);
    g_autoptr(Spaces) first_spaces = spaces_infer(first, report_config(report));
    g_autoptr(Spaces) all_spaces = first->len < programs->len ? spaces_infer(programs, report_config(report)) : NULL;
    g_autofree Task *tasks = g_new0(Task, programs->len);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < programs->len; i++) {
        const IrProgram *program = programs->pdata[i];
        EngineSettings settings = {ALL_CHECKS, program->is_variant ? all_spaces : first_spaces, options->budget,
                                   options->traced, report_config(report)};
        const char *key = program_key(program, &settings, digests);
        tasks[i] = (Task){program, settings, key,
                          options->traced ? NULL : decode_outcome(cache_get(cache, key, "result")), JOB_DONE};
        if (!tasks[i].outcome)
            g_ptr_array_add(pending, &tasks[i]);
    }
    g_ptr_array_sort(pending, compare_largest_first);
    int seconds = options->file_seconds * ANALYSIS_TIME_FACTOR * options->budget;
    Analysis analysis = {cache, pending};
    bool works = pool_run(&(Pool){"analysing", pending->len, options->traced ? 1 : options->jobs, seconds,
                                  STALL_SECONDS, true, &analysis, run_task, finish_task},
                          error);
    count_functions(report, tasks, programs->len);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < programs->len; i++) {
        works = works && report_task(report, &tasks[i], coverage, seconds, told, error);
        json_decref(tasks[i].outcome);
    }
    return works;
}

bool analyse_units(const GPtrArray *units, const Options *options, const Cache *cache, Report *report, GError **error) {
    g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        g_hash_table_insert(digests, unit->ir, (void *)unit->digest);
    }
    g_autoptr(Coverage) coverage = coverage_new(units, report_config(report));
    summary_add_units(report, units);
    summary_add_holes(report, coverage);
    g_autoptr(GPtrArray) programs = programs_link(units);
    return analyse_programs(programs, digests, coverage, options, cache, report, error);
}
