/* A format is one function from the finished results to bytes. It decides nothing and touches no file but sources. */
#ifndef REPORT_FORMATS_FORMAT_H
#define REPORT_FORMATS_FORMAT_H

#include "report/finding.h"
#include "report/sources.h"
#include "report/summary.h"
#include "report/timeline.h"

typedef struct {
    Tool tool;
    GPtrArray *findings; /* errors first, then by place */
    const Summary *summary;
    Sources *sources;
    json_t *records;       /* the tool's own */
    GQueue *timeline;      /* of TimelineCall: the latest calls */
    guint64 earlier_calls; /* that the timeline has dropped */
    int fail_level;
    bool fails_for_gaps; /* and for nothing else */

    bool color;
    GString *caveat; /* where a format says what it had no room for, which the user is then told */
} Results;

typedef void Format(GString *out, const Results *results);

Format format_text, format_json, format_sarif, format_gitlab, format_junit, format_html;

/* NULL for an unknown name. */
Format *format_find(const char *name);
const char *tool_name(Tool tool);
guint results_count(const Results *results, Severity severity);
/* The summary record of the JSON report. */
json_t *results_summary_json(const Results *results);

/* Parts of the text format that others quote. */
void text_append_finding(GString *out, const Results *results, const Finding *finding);
void text_append_summary(GString *out, const Results *results);
void text_append_call(GString *out, const Finding *finding);

void html_append_timeline(GString *out, const Results *results);

#endif
