/* cudaguard: run the program with the guard preloaded, collect from its process tree, and report. */
#include "interposer/launcher/coverage.h"
#include "interposer/launcher/supervisor.h"
#include "report/manager/merge.h"

#include <locale.h>

static int exit_status(const Options *options, ReportOutcome outcome, Ending ending) {
    if (outcome == REPORT_FAILED)
        return EXIT_TROUBLE;
    if (outcome == REPORT_FINDINGS && options->error_exitcode)
        return options->error_exitcode;
    if (ending.timed_out)
        return EXIT_TIMED_OUT;
    return outcome == REPORT_INCOMPLETE ? EXIT_TROUBLE : ending.status;
}

static int merge_reports(const Options *options, Report *report, GError **error) {
    if (!report_merge(report, options->arguments, NULL, error))
        return EXIT_TROUBLE;
    Ending worst = jobs_failure(report_summary(report)->jobs);
    return exit_status(options, report_finish(report, error), worst);
}

static int guard_program(const Options *options, Report *report, GError **error) {
    g_autoptr(Trace) trace = options->trace ? trace_open(options->trace, report_targets(report), error) : NULL;
    g_autoptr(Folder) folder = trace || !options->trace ? folder_create(options, report, error) : NULL;
    if (!folder)
        return EXIT_TROUBLE;
    Jobs *jobs = report_summary(report)->jobs;
    jobs_add_own_rank(jobs);
    if (!coverage_check_program(folder->run, report, options->arguments[0])) {
        jobs_add_ending(jobs, (Ending){.status = EXIT_TROUBLE});
        report_finish(report, error);
        return EXIT_TROUBLE;
    }
    g_autoptr(Collector) collector = collector_new(folder, report, trace, options->arguments[0]);
    Ending ending;
    if (!supervise(options, folder, collector, report, &ending, error))
        return ending.status;
    if (collector_finish(collector) == 0 && options->require_cuda) {
        report_add_gap(report, NULL, "anything: the run made no CUDA call, and --require-cuda demands one");
        ending.status = EXIT_TROUBLE;
    }
    jobs_add_ending(jobs, ending);
    int status = exit_status(options, report_finish(report, error), ending);
    return *error || !trace || trace_finish(trace, error) ? status : EXIT_TROUBLE;
}

static void protect_arguments(const Options *options, const Report *report) {
    Targets *targets = report_targets(report);
    if (report_merge_requested(report)) {
        for (char **path = options->arguments; *path; path++)
            targets_protect(targets, *path, "a report to merge");
        return;
    }
    g_autofree char *program = g_find_program_in_path(options->arguments[0]);
    targets_protect(targets, program ? program : options->arguments[0], "the program");
    targets_protect_words(targets, options->arguments + 1, "an argument of the program");
}

static int run(Report *report, char **arguments, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, report, arguments, error))
        return EXIT_TROUBLE;
    if (report_answer_query(report))
        return EXIT_SUCCESS;
    if (!options_check(&options, report, error))
        return EXIT_TROUBLE;
    protect_arguments(&options, report);
    if (!report_open(report, error))
        return EXIT_TROUBLE;
    return (report_merge_requested(report) ? merge_reports : guard_program)(&options, report, error);
}

int main(G_GNUC_UNUSED int count, char **arguments) {
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    g_autoptr(GError) error = NULL;
    Report *report = report_new(TOOL_GUARD);
    int status = run(report, arguments, &error);
    report_free(report);
    if (error)
        report_print_error(TOOL_GUARD, error);
    return status;
}
