/* The one way out for both tools: collects findings and what went unchecked, then writes them in the chosen format. */
#ifndef REPORT_MANAGER_REPORT_H
#define REPORT_MANAGER_REPORT_H

#include "report/config.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/targets.h"
#include "report/timeline.h"

#include <jansson.h>

typedef struct Report Report;

typedef enum { REPORT_CLEAN, REPORT_FINDINGS, REPORT_INCOMPLETE, REPORT_FAILED } ReportOutcome;

Report *report_new(Tool tool);
void report_free(Report *report);

/* Adds the options that both tools have. --merge is a switch: the tool's positional arguments are then reports. */
void report_add_options(Report *report, GOptionContext *context);
/* g_option_context_parse, except that a bare --color does not take a path or program after it for its value. */
bool report_parse_options(GOptionContext *context, int *argc, char ***argv, GError **error);
/* Before report_open: looks for the configuration file at and above `path`, and only then from the working directory.
 */
void report_set_subject(Report *report, const char *path);
/* After parsing: answers --explain, --list-rules and --version, and then returns true: the tool has nothing more to do.
 */
bool report_answer_query(Report *report);
/* Where the tool names its inputs, and claims outputs of its own. */
Targets *report_targets(const Report *report);
/* After parsing: reads the configuration and the baseline, and checks the outputs. */
bool report_open(Report *report, GError **error);
/* Whether -o and --write-baseline can be written, and spare all inputs named so far. */
bool report_check_outputs(Report *report, GError **error);
bool report_merge_requested(const Report *report);
/* The values of -o and --write-baseline, or NULL. */
const char *report_output_path(const Report *report);
const char *report_written_baseline(const Report *report);
Summary *report_summary(Report *report);
const Config *report_config(const Report *report);
RuleSet report_disabled_rules(const Report *report);

/* Takes the finding. A repeat at the same place raises the count, and the higher severity wins. */
void report_add(Report *report, Finding *finding);
/* Before the end: appends the finding as text, if it is going to fail the run. */
void report_append_if_failing(Report *report, Finding *finding, GString *text);
/* Names something that was not checked, which makes the run incomplete. `file` may be NULL. */
void report_add_gap(Report *report, const char *file, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds a line to the summary that leaves the run complete. */
void report_add_remark(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds to a count of what was checked: ("files", "files analysed", 3). */
void report_count(Report *report, const char *key, const char *label, guint64 amount);
/* Names a process that was observed: with %p or %r in -o it gets a file even if it has no findings. */
void report_add_process(Report *report, int process, int rank);
/* Whether the chosen format shows a timeline. If not, its calls need not be described. */
bool report_wants_timeline(const Report *report);
void report_add_timeline_call(Report *report, TimelineCall call);
/* Takes a record of the tool's own, which JSON output carries before the summary: a shard's IR. */
void report_add_record(Report *report, json_t *record);
/* Applies the edits of the findings that will be shown, or with `as_diff` prints them in the report's stead. */
void report_request_fixes(Report *report, bool as_diff);

/* Writes the report. --fail-on and --allow-incomplete are already applied to the outcome. */
ReportOutcome report_finish(Report *report, GError **error);
/* Tells why the tool could not work, on one line whatever a file's name holds. */
void report_print_error(Tool tool, const GError *error);

#endif
