/* A finding keeps all its strings in one chunk, so that its parts are plain values and it is freed at once. */
#include "report/finding.h"

#include "report/files.h"

const char *finding_keep(Finding *finding, const char *text) {
    return text ? g_string_chunk_insert_const(finding->strings, text) : NULL;
}

G_GNUC_PRINTF(2, 0) static const char *keep_formatted(Finding *finding, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return finding_keep(finding, text);
}

static Place keep_place(Finding *finding, Place place) {
    place.file = finding_keep(finding, place.file);
    return place;
}

Finding *finding_new(RuleId rule, Severity severity, Place place, const char *function, const char *format, ...) {
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.rule = rule,
                         .severity = severity,
                         .notes = g_array_new(false, false, sizeof(Note)),
                         .edits = g_array_new(false, false, sizeof(Edit)),
                         .count = 1,
                         .strings = g_string_chunk_new(256)};
    finding->place = keep_place(finding, place);
    finding->function = finding_keep(finding, function);
    va_list arguments;
    va_start(arguments, format);
    finding->message = keep_formatted(finding, format, arguments);
    va_end(arguments);
    return finding;
}

Note *finding_add_note(Finding *finding, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Note note = {.place = keep_place(finding, place), .message = keep_formatted(finding, format, arguments)};
    va_end(arguments);
    g_array_append_val(finding->notes, note);
    return &g_array_index(finding->notes, Note, finding->notes->len - 1);
}

void finding_set_help(Finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    finding->help = keep_formatted(finding, format, arguments);
    va_end(arguments);
}

const char *finding_help(const Finding *finding) {
    return finding->help ? finding->help : rule_get(finding->rule)->help;
}

void finding_add_edit(Finding *finding, Edit edit) {
    edit.file = finding_keep(finding, edit.file);
    edit.text = finding_keep(finding, edit.text ? edit.text : "");
    g_array_append_val(finding->edits, edit);
}

void finding_add_frame(Finding *finding, GArray **stack, StackFrame frame) {
    if (!*stack)
        *stack = g_array_new(false, false, sizeof(StackFrame));
    frame.place = keep_place(finding, frame.place);
    frame.function = finding_keep(finding, frame.function);
    frame.module = finding_keep(finding, frame.module);
    g_array_append_val(*stack, frame);
}

/* The finding takes over `run.stack`, which finding_add_frame must have built. */
void finding_set_run(Finding *finding, RunContext run) {
    run.call = finding_keep(finding, run.call);
    run.status = finding_keep(finding, run.status);
    run.host = finding_keep(finding, run.host);
    run.test = finding_keep(finding, run.test);
    if (!finding->run)
        finding->run = g_new0(RunContext, 1);
    if (finding->run->stack != run.stack)
        g_clear_pointer(&finding->run->stack, g_array_unref);
    *finding->run = run;
}

const StackFrame *finding_top_frame(const Finding *finding) {
    const GArray *stack = finding->run ? finding->run->stack : NULL;
    return stack && stack->len ? &g_array_index(stack, StackFrame, 0) : NULL;
}

Place finding_anchor(const Finding *finding) {
    const StackFrame *frame = finding_top_frame(finding);
    return finding->place.file ? finding->place
                               : (Place){.file = frame && frame->module ? path_name(frame->module) : "unknown"};
}

void finding_free(Finding *finding) {
    if (!finding)
        return;
    for (guint i = 0; i < finding->notes->len; i++)
        g_clear_pointer(&g_array_index(finding->notes, Note, i).stack, g_array_unref);
    if (finding->run)
        g_clear_pointer(&finding->run->stack, g_array_unref);
    g_free(finding->run);
    g_array_unref(finding->notes);
    g_array_unref(finding->edits);
    g_string_chunk_free(finding->strings);
    g_free(finding);
}

int place_compare(Place a, Place b) {
    int order = g_strcmp0(a.file, b.file);
    if (order)
        return order;
    return a.line != b.line ? THREE_WAY(a.line, b.line) : THREE_WAY(a.column, b.column);
}
