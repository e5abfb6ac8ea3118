/* JSON Lines: the findings, the tool's own records, and last the summary, which shows that the report is whole. */
#include "report/escape.h"
#include "report/finding_json.h"
#include "report/formats/format.h"

static void append_record(GString *out, json_t *record) {
    append_json(out, record, JSON_COMPACT);
    g_string_append_c(out, '\n');
}

json_t *results_summary_json(const Results *results) {
    json_t *record = json_pack(
        "{ss si ss ss si si si}", "type", "summary", "schema", REPORT_SCHEMA, "tool", tool_name(results->tool),
        "version", PROJECT_VERSION, "errors", (int)results_count(results, SEVERITY_ERROR), "warnings",
        (int)results_count(results, SEVERITY_WARNING), "notes", (int)results_count(results, SEVERITY_NOTE));
    summary_to_json(results->summary, record);
    return record;
}

void format_json(GString *out, const Results *results) {
    for (guint i = 0; i < results->findings->len; i++)
        append_record(out, finding_to_json(results->findings->pdata[i]));
    for (size_t i = 0; i < json_array_size(results->records); i++)
        append_record(out, json_incref(json_array_get(results->records, i)));
    append_record(out, results_summary_json(results));
}
