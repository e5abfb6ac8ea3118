#include "report/stored.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/finding_json.h"
#include "report/json_fields.h"
#include "report/record_shape.h"
#include "report/summary.h"

static void free_report(void *data) {
    StoredReport *report = data;
    g_ptr_array_unref(report->findings);
    json_decref(report->records);
    json_decref(report->summary);
    g_free(report);
}

static StoredReport *last_report(const GPtrArray *reports) {
    return reports->len ? reports->pdata[reports->len - 1] : NULL;
}

static StoredReport *unfinished_report(GPtrArray *reports) {
    if (!reports->len || last_report(reports)->summary) {
        StoredReport fresh = {g_ptr_array_new_with_free_func((GDestroyNotify)finding_free), json_array(), NULL};
        g_ptr_array_add(reports, g_memdup2(&fresh, sizeof fresh));
    }
    return last_report(reports);
}

bool record_is(const json_t *record, const char *type) {
    return g_strcmp0(field_text(record, "type"), type) == 0;
}

static bool check_schema(const json_t *record, GError **error) {
    const json_t *schema = json_object_get(record, "schema");
    return !record_is(record, "summary") || !json_is_integer(schema) || json_integer_value(schema) == REPORT_SCHEMA ||
           REPORT_FAIL(error, "this release reads schema %d of the JSON report, not %" JSON_INTEGER_FORMAT,
                       REPORT_SCHEMA, json_integer_value(schema));
}

static bool check_totals(const StoredReport *report, GError **error) {
    static const char *const keys[] = {
        [SEVERITY_NOTE] = "notes", [SEVERITY_WARNING] = "warnings", [SEVERITY_ERROR] = "errors"};
    json_int_t found[G_N_ELEMENTS(keys)] = {0};
    for (guint i = 0; i < report->findings->len; i++)
        found[((const Finding *)report->findings->pdata[i])->severity]++;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *stated = json_object_get(report->summary, keys[i]);
        if (stated && json_integer_value(stated) != found[i])
            return REPORT_FAIL(error,
                               "the report is damaged: its summary gives the number of %s as %" JSON_INTEGER_FORMAT
                               ", but it holds %" JSON_INTEGER_FORMAT,
                               keys[i], json_integer_value(stated), found[i]);
    }
    return true;
}

static bool check_coverage(const json_t *summary, GError **error) {
    if (json_is_true(json_object_get(summary, "complete")) && json_array_size(json_object_get(summary, "gaps")))
        return REPORT_FAIL(error, "the summary is damaged: it is complete, yet has gaps");
    size_t i, j;
    const json_t *job, *rank;
    json_array_foreach(json_object_get(summary, "jobs"), i, job) {
        json_int_t size = field_number(job, "size");
        json_array_foreach(json_object_get(job, "ranks"), j, rank) {
            if (size && json_integer_value(rank) >= size)
                return REPORT_FAIL(error, "the summary is damaged: a rank lies outside its job");
        }
    }
    return true;
}

static bool read_line(GPtrArray *reports, const char *line, GError **error) {
    json_error_t problem;
    g_autoptr(json_t) record = json_loads(line, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    const char *type = field_text(record, "type");
    if (!type)
        return REPORT_FAIL(error, "%s: %s",
                           reports->len || g_str_has_prefix(line, "{\"type\"") ? "the line is damaged or cut short"
                                                                               : "not a report from --format json",
                           record ? "a record has no type" : problem.text);
    if (!check_schema(record, error) || !record_check_shape(record, type, error))
        return false;
    StoredReport *report = unfinished_report(reports);
    if (record_is(record, "summary")) {
        report->summary = json_incref(record);
        return check_totals(report, error) && check_coverage(record, error);
    }
    if (!record_is(record, "finding"))
        return json_array_append(report->records, record) == 0;
    Finding *finding = finding_from_json(record, error);
    if (finding)
        g_ptr_array_add(report->findings, finding);
    return finding != NULL;
}

/* The findings of a later schema may well look damaged, so the summary is asked first. */
static bool check_last_line(const char *text, const char *path, GError **error) {
    const char *feed = strrchr(text, '\n');
    g_autoptr(json_t) record = json_loads(feed ? feed : text, JSON_ALLOW_NUL, NULL);
    if (check_schema(record, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

GPtrArray *stored_reports_read(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, "report", error);
    if (!text || !check_last_line(g_strchomp(text), path, error))
        return NULL;
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func(free_report);
    char *rest = text;
    for (int number = 1; rest; number++) {
        char *line = g_strchomp(strsep(&rest, "\n"));
        if (*line && !read_line(reports, line, error)) {
            g_prefix_error(error, "%s:%d: ", path, number);
            return NULL;
        }
    }
    if (reports->len && last_report(reports)->summary)
        return g_steal_pointer(&reports);
    (void)REPORT_FAIL(error, "%s: the report is cut short: it does not end in a summary", path);
    return NULL;
}
