/* JUnit XML: a test case for each finding, and one that passes only if everything was checked. A clean run therefore
 * still has a test, which some CI services insist on. */
#include "report/escape.h"
#include "report/files.h"
#include "report/formats/format.h"

/* --fail-on never keeps the job green; the findings should show in its test report all the same. */
static bool fails(const Results *results, const Finding *finding) {
    return (int)finding->severity >= MIN(results->fail_level, SEVERITY_WARNING);
}

/* CI services keep one test of each name, and findings without a source line share a place. `uses` counts each name, as
 * a reader of the XML will see it. */
static char *unique_name(const char *file, Place place, const char *rule, GHashTable *uses) {
    GString *name = g_string_new(NULL);
    append_visible(name, file, -1);
    g_strdelimit(name->str, "\t", ' ');
    g_string_append_printf(name, ":%d:%d: %s", place.line, place.column, rule);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name->str)) + 1;
    g_hash_table_insert(uses, g_strdup(name->str), GUINT_TO_POINTER(number));
    if (number > 1)
        g_string_append_printf(name, " (%u)", number);
    return g_string_free(name, false);
}

static void append_finding(GString *out, const Results *results, const Finding *finding, GHashTable *names) {
    Place place = finding_anchor(finding);
    const char *rule = rule_get(finding->rule)->name, *file = path_shown(place.file);
    g_autofree char *name = unique_name(file, place, rule, names);
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_finding(text, results, finding);
    append_markup(out, "  <testcase classname=\"%s\" name=\"%s\" file=\"%s\" line=\"%d\">\n", rule, name, file,
                  place.line);
    if (fails(results, finding))
        append_markup(out, "   <failure type=\"%s\" message=\"%s\">%s</failure>\n", severity_name(finding->severity),
                      finding->message, text->str);
    else
        append_markup(out, "   <system-out>%s</system-out>\n", text->str);
    g_string_append(out, "  </testcase>\n");
}

void format_junit(GString *out, const Results *results) {
    const char *tool = tool_name(results->tool);
    bool incomplete = results->summary->gaps->len > 0;
    guint failures = 0;
    for (guint i = 0; i < results->findings->len; i++)
        failures += fails(results, results->findings->pdata[i]);
    g_autofree char *totals = g_strdup_printf("name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%d\"", tool,
                                              results->findings->len + 1, failures, incomplete);
    g_string_append_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n <testsuite %s>\n",
                           totals, totals);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < results->findings->len; i++)
        append_finding(out, results, results->findings->pdata[i], names);

    g_autoptr(GString) summary = g_string_new(NULL);
    text_append_summary(summary, results);
    append_markup(out, "  <testcase classname=\"%s\" name=\"everything was checked\">\n", tool);
    if (incomplete)
        append_markup(out, "   <error type=\"incomplete\" message=\"not everything was checked\">%s</error>\n",
                      summary->str);
    else
        append_markup(out, "   <system-out>%s</system-out>\n", summary->str);
    g_string_append(out, "  </testcase>\n </testsuite>\n</testsuites>\n");
}
