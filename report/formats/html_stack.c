/* A stack, innermost frame first. Python's frames show their source line, as in a traceback. */
#include "report/escape.h"
#include "report/files.h"
#include "report/formats/html_parts.h"

enum { CODE_CHARACTERS = 200, FOLDED_RUN = 3 };

static const StackFrame *frame_at(const GArray *stack, guint index) {
    return &g_array_index(stack, StackFrame, index);
}

static bool is_python(const StackFrame *frame) {
    return g_strcmp0(frame->module, PYTHON_MODULE) == 0;
}

static void append_frame(GString *out, Sources *sources, const GArray *stack, guint index) {
    const StackFrame *frame = frame_at(stack, index);
    append_markup(out, "<div class=\"frame%s\">#%u <b>%s</b> ", is_python(frame) ? " python" : "", index,
                  frame->function ? frame->function : "??");
    if (frame->place.file)
        append_markup(out, "%s:%d", path_shown(frame->place.file), frame->place.line);
    else
        append_markup(out, "(%s+0x%" G_GINT64_MODIFIER "x)", frame->module ? path_name(frame->module) : "??",
                      frame->offset);
    if (is_python(frame)) {
        g_autofree char *code = source_code(sources_get(sources, frame->place.file), frame->place.line);
        g_autofree char *start = g_utf8_substring(code, 0, MIN(g_utf8_strlen(code, -1), CODE_CHARACTERS));
        append_markup(out, "<code>%s</code>", start);
    }
    g_string_append(out, "</div>\n");
}

void html_append_stack(GString *out, Sources *sources, const GArray *stack, bool is_main) {
    if (!stack || !stack->len)
        return;
    bool has_python = is_python(frame_at(stack, stack->len - 1));
    g_string_append_printf(out, "<details class=\"stack\"%s><summary>%s</summary>\n",
                           has_python && is_main ? " open" : "", has_python ? "stack, with Python's frames" : "stack");
    for (guint first = 0, end; first < stack->len; first = end) {
        for (end = first; end < stack->len && !frame_at(stack, end)->place.file;)
            end++;
        end = MAX(end, first + 1);
        bool is_folded = has_python && end - first >= FOLDED_RUN;
        if (is_folded)
            g_string_append_printf(out, "<details><summary>%u native frames</summary>\n", end - first);
        for (guint i = first; i < end; i++)
            append_frame(out, sources, stack, i);
        if (is_folded)
            g_string_append(out, "</details>\n");
    }
    g_string_append(out, "</details>");
}
