/* cudalint: find the sources, parse them to IR (or take it from shards), analyse it, and report. */
#include "analyzer/ir/print.h"
#include "analyzer/project/analysis.h"
#include "analyzer/project/parsing/parse.h"
#include "analyzer/project/shard.h"
#include "analyzer/project/units/summary.h"
#include "analyzer/project/units/unit.h"

#include <locale.h>
#include <stdio.h>

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2, EXIT_INCOMPLETE = 3 };

static Cache *open_cache(const Options *options, GError **error) {
    return options->no_cache ? cache_open_temporary(error) : cache_open(options->cache_folder, error);
}

static void protect_arguments(const Options *options, const Report *report) {
    Targets *targets = report_targets(report);
    for (char **path = options->paths; *path; path++)
        targets_protect(targets, *path, report_merge_requested(report) ? "a report to merge" : "a source");
    targets_protect_words(targets, options->compiler_flags, "named in the compiler flags");
    if (!options->build_folder)
        return;
    g_autofree char *database = g_build_filename(options->build_folder, "compile_commands.json", NULL);
    targets_protect(targets, options->build_folder, "the compilation database");
    targets_protect(targets, database, "the compilation database");
}

static void protect_sources(const Project *project, Targets *targets) {
    for (guint i = 0; i < project->sources->len; i++) {
        const Source *source = project->sources->pdata[i];
        targets_protect(targets, source->path, "a source");
        for (guint j = 0; j < source->flags->forced_includes->len; j++)
            targets_protect(targets, source->flags->forced_includes->pdata[j], "a header");
        GHashTableIter headers;
        g_hash_table_iter_init(&headers, source->headers);
        for (void *header; g_hash_table_iter_next(&headers, &header, NULL);)
            targets_protect(targets, header, "a header");
    }
}

static bool dump_units(const GPtrArray *units) {
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        printf("unit %s  ; %s\n", unit->path,
               unit->failure   ? unit->failure
               : unit->variant ? unit->variant
                               : "first parse");
        if (unit->ir)
            ir_print(stdout, unit->ir);
    }
    return true;
}

static bool check_sources(const Options *options, Report *report, GError **error) {
    g_auto(Project) project = {0};
    if (!project_discover(&project, options, report_config(report), error))
        return false;
    protect_sources(&project, report_targets(report));
    if (!report_check_outputs(report, error))
        return false;
    if (options->shard_count)
        shard_select(&project, options);
    g_autoptr(Cache) cache = open_cache(options, error);
    g_autoptr(GPtrArray) units = units_new();
    if (!cache || !parse_project(&project, options, report_config(report), cache, units, error))
        return false;
    if (options->dump_ir)
        return dump_units(units);
    summary_add_notices(report, project.notices);
    if (options->shard_count)
        shard_export(report, &project, options, units);
    return analyse_units(units, options, cache, report, error);
}

static bool merge_reports(const Options *options, Report *report, GError **error) {
    g_autoptr(GPtrArray) units = units_new();
    g_autoptr(GArray) notices = g_array_new(false, false, sizeof(Notice));
    if (!shard_merge(options->paths, report, units, notices, error))
        return false;
    summary_add_notices(report, notices);
    if (units->len == 0)
        return true;
    g_autoptr(Cache) cache = open_cache(options, error);
    return cache && analyse_units(units, options, cache, report, error);
}

static ReportOutcome run(Report *report, char **arguments, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, report, arguments, error))
        return REPORT_FAILED;
    if (report_answer_query(report))
        return REPORT_CLEAN;
    if (options.paths[0] && !report_merge_requested(report))
        report_set_subject(report, options.paths[0]);
    if (options.fix || options.diff)
        report_request_fixes(report, options.diff);
    protect_arguments(&options, report);
    if (!report_open(report, error) ||
        !(report_merge_requested(report) ? merge_reports : check_sources)(&options, report, error))
        return REPORT_FAILED;
    return options.dump_ir ? REPORT_CLEAN : report_finish(report, error);
}

int main(G_GNUC_UNUSED int count, char **arguments) {
    static const int statuses[] = {[REPORT_CLEAN] = EXIT_CLEAN,
                                   [REPORT_FINDINGS] = EXIT_FINDINGS,
                                   [REPORT_INCOMPLETE] = EXIT_INCOMPLETE,
                                   [REPORT_FAILED] = EXIT_TROUBLE};
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    g_autoptr(GError) error = NULL;
    Report *report = report_new(TOOL_LINT);
    ReportOutcome outcome = run(report, arguments, &error);
    report_free(report);
    if (error)
        report_print_error(TOOL_LINT, error);
    return statuses[outcome];
}
