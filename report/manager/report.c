/* The error manager. A finding is regraded, suppressed or counted as a repeat when it arrives; at the end the rest are
 * put in order, identified, held against the baseline, fixed if so asked, and handed to a format. */
#include "report/manager/report.h"

#include "report/baseline.h"
#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/finding_json.h"
#include "report/fix.h"
#include "report/identity.h"
#include "report/manager/options.h"
#include "report/manager/output.h"
#include "report/nolint.h"

enum { TIMELINE_CALLS = 20000 };

typedef enum { FIX_NOTHING, FIX_FILES, FIX_AS_DIFF } FixMode;

struct Report {
    SharedOptions options;
    char *subject;
    Config *config;
    Baseline *baseline;
    Nolint *nolint;
    Targets *targets;
    Output *output;
    FixMode fix_mode;
    gint64 started;         /* in microseconds of the wall clock */
    GHashTable *findings;   /* place key -> Finding */
    GHashTable *suppressed; /* a set of place keys */
    Summary summary;
    Results results;
};

Report *report_new(Tool tool) {
    Report *report = g_new0(Report, 1);
    shared_options_init(&report->options);
    summary_init(&report->summary);
    report->config = config_load(NULL, NULL);
    report->nolint = nolint_new();
    report->targets = targets_new();
    report->output = output_new(tool, NULL, report->targets);
    report->started = g_get_real_time();
    report->findings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)finding_free);
    report->suppressed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    report->results = (Results){.tool = tool,
                                .findings = g_ptr_array_new(),
                                .summary = &report->summary,
                                .sources = sources_new(),
                                .records = json_array(),
                                .timeline = g_queue_new(),
                                .fail_level = SEVERITY_WARNING};
    return report;
}

void report_free(Report *report) {
    if (!report)
        return;
    g_ptr_array_unref(report->results.findings);
    sources_free(report->results.sources);
    json_decref(report->results.records);
    g_queue_free_full(report->results.timeline, g_free);
    g_hash_table_unref(report->findings);
    g_hash_table_unref(report->suppressed);
    summary_clear(&report->summary);
    output_free(report->output);
    targets_free(report->targets);
    baseline_free(report->baseline);
    nolint_free(report->nolint);
    config_free(report->config);
    shared_options_clear(&report->options);
    g_free(report->subject);
    g_free(report);
}

void report_add_options(Report *report, GOptionContext *context) {
    shared_options_add(&report->options, context);
}

void report_set_subject(Report *report, const char *path) {
    g_free(report->subject);
    report->subject = g_strdup(path);
}

bool report_answer_query(Report *report) {
    return shared_options_answer_query(&report->options, report->results.tool);
}

static bool open_config(Report *report, GError **error) {
    g_autofree char *path = g_strdup(report->options.config);
    if (!path && report->subject)
        path = config_locate(report->subject);
    if (!path)
        path = config_locate(".");
    targets_protect(report->targets, path, "the configuration");
    Config *config = config_load(path, error);
    if (!config)
        return false;
    config_free(report->config);
    report->config = config;
    if (report->options.fail_level >= 0)
        report->results.fail_level = report->options.fail_level;
    else if (config_fail_on(config))
        return fail_level_parse(config_fail_on(config), &report->results.fail_level, error);
    return true;
}

static bool open_baseline(Report *report, GError **error) {
    const char *path = report->options.baseline ? report->options.baseline : config_baseline(report->config);
    if (!path || report->options.write_baseline)
        return true;
    targets_protect(report->targets, path, "the baseline");
    report->baseline = baseline_load(path, error);
    return report->baseline != NULL;
}

Targets *report_targets(const Report *report) {
    return report->targets;
}

static bool claim_baseline(Report *report, GError **error) {
    const char *path = report->options.write_baseline;
    return !path || targets_claim(report->targets, BASELINE_OPTION, path, error);
}

bool report_check_outputs(Report *report, GError **error) {
    return claim_baseline(report, error) && output_check(report->output, error);
}

bool report_open(Report *report, GError **error) {
    output_free(report->output);
    report->output = output_new(report->results.tool, report->options.output, report->targets);
    targets_protect(report->targets, "/dev/stdin", "the standard input");
    return open_config(report, error) && open_baseline(report, error) && report_check_outputs(report, error);
}

bool report_merge_requested(const Report *report) {
    return report->options.merge;
}

Summary *report_summary(Report *report) {
    return &report->summary;
}

const char *report_output_path(const Report *report) {
    return report->options.output;
}

const char *report_written_baseline(const Report *report) {
    return report->options.write_baseline;
}

const Config *report_config(const Report *report) {
    return report->config;
}

RuleSet report_disabled_rules(const Report *report) {
    return (config_disabled_rules(report->config) | report->options.disabled) & ~report->options.enabled;
}

/* Equal for repeats. Without a source line the stack is the place, and without either, the message. */
static char *place_key(const Report *report, const Finding *finding) {
    g_autofree char *destination = output_path_for(report->output, finding);
    GString *key = g_string_new(destination);
    Place place = finding->place;
    g_string_append_printf(key, "\n%d:%d:%d:%s", finding->rule, place.line, place.column, place.file ? place.file : "");
    const StackFrame *frames = finding_top_frame(finding);
    if (!place.line && !frames)
        g_string_append(key, finding->message);
    for (guint i = 0; !place.line && frames && i < finding->run->stack->len; i++)
        g_string_append_printf(key, "\n%s+%" G_GUINT64_FORMAT, frames[i].module ? frames[i].module : "",
                               frames[i].offset);
    return g_string_free(key, false);
}

/* Which of two repeats tells the story: the more severe, the earlier, the shorter, and last whichever sorts first. */
static bool tells_it_better(const Finding *a, const Finding *b) {
    if (a->severity != b->severity)
        return a->severity > b->severity;
    if (a->run && b->run && a->run->time_ns != b->run->time_ns)
        return a->run->time_ns < b->run->time_ns;
    if (a->notes->len != b->notes->len)
        return a->notes->len < b->notes->len;
    g_autoptr(GString) left = g_string_new(NULL), right = g_string_new(NULL);
    append_json(left, finding_to_json(a), 0);
    append_json(right, finding_to_json(b), 0);
    return strcmp(left->str, right->str) < 0;
}

static bool is_suppressed(Report *report, const Finding *finding) {
    const SourceFile *file = sources_get(report->results.sources, finding->place.file);
    return config_suppresses(report->config, finding) ||
           nolint_rules(report->nolint, file, finding->place.line) & RULE_SET_OF(finding->rule);
}

void report_add(Report *report, Finding *finding) {
    g_autoptr(Finding) owned = finding;
    if (report_disabled_rules(report) & RULE_SET_OF(finding->rule))
        return;
    char *key = place_key(report, finding);
    if (is_suppressed(report, finding)) {
        g_hash_table_add(report->suppressed, key);
        return;
    }
    finding->severity = config_severity(report->config, finding);
    Finding *earlier = g_hash_table_lookup(report->findings, key);
    if (earlier)
        earlier->count = finding->count += earlier->count;
    if (!earlier || tells_it_better(finding, earlier))
        g_hash_table_replace(report->findings, key, g_steal_pointer(&owned));
    else
        g_free(key);
}

void report_append_if_failing(Report *report, Finding *finding, GString *text) {
    g_autofree char *code = source_code(sources_get(report->results.sources, finding->place.file), finding->place.line);
    finding->code = finding_keep(finding, code);
    finding->severity = config_severity(report->config, finding);
    if (report_disabled_rules(report) & RULE_SET_OF(finding->rule) || is_suppressed(report, finding) ||
        (int)finding->severity < report->results.fail_level || report->options.write_baseline ||
        (report->baseline && baseline_lists(report->baseline, finding)))
        return;
    text_append_finding(text, &(Results){.tool = report->results.tool, .sources = report->results.sources}, finding);
}

void report_add_gap(Report *report, const char *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    summary_add_gap(&report->summary, file ? path_shown(file) : NULL, message);
}

void report_add_remark(Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remark = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    summary_add_remark(&report->summary, remark);
}

void report_count(Report *report, const char *key, const char *label, guint64 amount) {
    summary_count(&report->summary, key, label, amount);
}

void report_add_process(Report *report, int process, int rank) {
    output_add_process(report->output, process, rank);
}

bool report_wants_timeline(const Report *report) {
    return report->options.format == format_html;
}

void report_add_timeline_call(Report *report, TimelineCall call) {
    if (!report_wants_timeline(report))
        return;
    size_t size = strlen(call.call) + 1;
    TimelineCall *copy = g_malloc(sizeof *copy + size);
    *copy = call;
    copy->call = memcpy(copy + 1, call.call, size);
    g_queue_push_tail(report->results.timeline, copy);
    if (report->results.timeline->length > TIMELINE_CALLS) {
        g_free(g_queue_pop_head(report->results.timeline));
        report->results.earlier_calls++;
    }
}

void report_add_record(Report *report, json_t *record) {
    json_array_append_new(report->results.records, record);
}

void report_request_fixes(Report *report, bool as_diff) {
    report->fix_mode = as_diff ? FIX_AS_DIFF : FIX_FILES;
}

static int compare_keys(const void *a, const void *b, void *findings) {
    const Finding *left = g_hash_table_lookup(findings, a), *right = g_hash_table_lookup(findings, b);
    int order = place_compare(left->place, right->place);
    if (!order)
        order = THREE_WAY(left->rule, right->rule);
    return order ? order : strcmp(a, b);
}

static int compare_severities(const void *a, const void *b) {
    return THREE_WAY((*(Finding *const *)b)->severity, (*(Finding *const *)a)->severity);
}

static void remark_on_disabled_rules(Report *report) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (RuleId id = 0; id < RULE_COUNT; id++)
        if (report_disabled_rules(report) & RULE_SET_OF(id) && rule_get(id)->tools & report->results.tool)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", rule_get(id)->name);
    if (names->len)
        report_add_remark(report, "rules turned off: %s", names->str);
}

static bool apply_baseline(Report *report, GError **error) {
    Results *results = &report->results;
    const char *path = report->options.write_baseline;
    if (report->baseline)
        report->summary.baselined += baseline_filter(report->baseline, results->findings, results->sources);
    if (!path)
        return true;
    if (!claim_baseline(report, error) || !baseline_write(path, results->findings, results->sources, error))
        return false;
    report_add_remark(report, "wrote the baseline %s", path);
    report->summary.baselined += results->findings->len;
    g_ptr_array_set_size(results->findings, 0);
    return true;
}

static bool fix_and_write(Report *report, GError **error) {
    Results *results = &report->results;
    if (report->fix_mode != FIX_NOTHING && report->options.merge)
        return REPORT_FAIL(error, "--fix and --diff work on sources, not with --merge");
    g_autoptr(FixPlan) plan =
        report->fix_mode == FIX_NOTHING ? NULL : fix_plan_new(results->findings, results->sources);
    if (report->fix_mode == FIX_FILES &&
        !fix_plan_apply(plan, report->started, results->findings, &report->summary, error))
        return false;
    summary_sort(&report->summary);
    if (report->fix_mode != FIX_AS_DIFF)
        return output_write(report->output, results, &report->options, error);
    g_autoptr(GString) diff = fix_plan_diff(plan);
    return output_write_instead(report->output, diff, results, &report->options, error);
}

static ReportOutcome outcome(const Report *report) {
    const Results *results = &report->results;
    const Finding *worst = results->findings->len ? results->findings->pdata[0] : NULL;
    if (worst && (int)worst->severity >= results->fail_level)
        return REPORT_FINDINGS;
    /* cudaguard exits as its program did. cudalint, merging its reports, has no status of its own for that. */
    Ending failure = jobs_failure(report->summary.jobs);
    bool is_incomplete = report->summary.gaps->len || (results->tool == TOOL_LINT && failure.status);
    return is_incomplete && !report->options.allow_incomplete ? REPORT_INCOMPLETE : REPORT_CLEAN;
}

ReportOutcome report_finish(Report *report, GError **error) {
    Results *results = &report->results;
    g_autoptr(GList) keys =
        g_list_sort_with_data(g_hash_table_get_keys(report->findings), compare_keys, report->findings);
    for (const GList *key = keys; key; key = key->next)
        g_ptr_array_add(results->findings, g_hash_table_lookup(report->findings, key->data));
    findings_identify(results->findings, results->sources);
    for (guint i = 0; i < results->findings->len; i++)
        targets_protect(report->targets, ((const Finding *)results->findings->pdata[i])->place.file, "a source");
    report->summary.suppressed += g_hash_table_size(report->suppressed);
    remark_on_disabled_rules(report);
    if (!apply_baseline(report, error))
        return REPORT_FAILED;
    g_ptr_array_sort(results->findings, compare_severities); /* stable */
    results->fails_for_gaps = outcome(report) == REPORT_INCOMPLETE;
    return fix_and_write(report, error) ? outcome(report) : REPORT_FAILED;
}

void report_print_error(Tool tool, const GError *error) {
    g_autoptr(GString) message = g_string_new(NULL);
    append_visible(message, error->message, -1);
    (void)fprintf(stderr, "%s: %s\n", tool_name(tool), message->str);
}
