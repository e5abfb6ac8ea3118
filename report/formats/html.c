/* One self-contained page. The findings are plain HTML, which reads even where a CI server forbids scripts; html.js
 * adds the filters, and timeline.js draws cudaguard's calls. */
#include "report/escape.h"
#include "report/files.h"
#include "report/formats/format.h"
#include "report/formats/html_assets.h"
#include "report/formats/html_parts.h"

enum { OPEN_FINDINGS = 20 };

static void append_finding(GString *out, const Results *results, guint index) {
    const Finding *finding = results->findings->pdata[index];
    Place place = finding_anchor(finding);
    const char *severity = severity_name(finding->severity), *rule = rule_get(finding->rule)->name;
    append_markup(
        out,
        "<details class=\"finding %s\" id=\"finding-%u\" data-severity=\"%s\" data-rule=\"%s\" data-file=\"%s\"%s>\n",
        severity, index, severity, rule, path_shown(place.file), index < OPEN_FINDINGS ? " open" : "");
    append_markup(
        out, "<summary><span class=\"severity\">%s</span> <span class=\"message\">%s</span> <span class=\"where\">%s",
        severity, finding->message, path_shown(place.file));
    if (place.line)
        append_markup(out, ":%d", place.line);
    if (finding->function)
        append_markup(out, " in %s", finding->function);
    append_markup(out, " &middot; <a href=\"#rule-%s\">%s</a></span></summary>\n", rule, rule);
    if (finding->run) {
        g_autoptr(GString) text = g_string_new(NULL);
        text_append_call(text, finding);
        append_markup(out, "<pre class=\"call\">%s</pre>\n", text->str);
    }
    html_append_bounds(out, finding->bounds);
    html_append_story(out, results->sources, finding);
    append_markup(out, "<p class=\"help\"><b>help:</b> %s</p>\n</details>\n", finding_help(finding));
}

static void append_rule_pages(GString *out, const Results *results) {
    bool shown[RULE_COUNT] = {false};
    for (guint i = 0; i < results->findings->len; i++) {
        RuleId id = ((const Finding *)results->findings->pdata[i])->rule;
        if (i == 0)
            g_string_append(out, "<h2>Rules</h2>\n");
        if (!shown[id])
            append_markup(
                out, "<details class=\"rule\" id=\"rule-%s\"><summary><b>%s</b> %s</summary><pre>%s</pre></details>\n",
                rule_get(id)->name, rule_get(id)->name, rule_get(id)->summary, rule_page(id));
        shown[id] = true;
    }
}

void format_html(GString *out, const Results *results) {
    const char *tool = tool_name(results->tool);
    g_autoptr(GString) summary = g_string_new(NULL);
    text_append_summary(summary, results);
    g_string_append_printf(out,
                           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<title>%s report</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s report</h1>\n",
                           tool, html_css, tool);
    append_markup(out, "<pre id=\"summary\" class=\"%s\">%s</pre>\n", results->summary->gaps->len ? "warning" : "",
                  summary->str);
    g_string_append(
        out, "<section id=\"timeline\" hidden></section>\n<h2>Findings</h2>\n<form id=\"filters\" hidden></form>\n");
    for (guint i = 0; i < results->findings->len; i++)
        append_finding(out, results, i);
    if (!results->findings->len)
        g_string_append(out, results->summary->gaps->len ? "<p>None in what was checked.</p>\n" : "<p>None.</p>\n");
    append_rule_pages(out, results);
    html_append_timeline(out, results);
    g_string_append_printf(out, "<script>\n%s</script>\n</body>\n</html>\n", html_js);
}
