/* A finding's story, told in its source. */
#include "report/escape.h"
#include "report/files.h"
#include "report/formats/html_parts.h"

enum { CONTEXT_LINES = 2, LINE_BYTES = 400 };

/* A note, or with number 0 the finding itself. */
typedef struct {
    guint number;
    Place place;
    const char *message;
    const GArray *stack;
    bool is_main; /* the finding itself, or the other side of its race */
} Step;

static void append_step(GString *out, Sources *sources, const Step *step) {
    if (step->number)
        append_markup(out, "<div class=\"step%s\"><b>%u</b> %s", step->is_main ? " last" : "", step->number,
                      step->message);
    else
        append_markup(out, "<div class=\"step last\">%s", step->message);
    html_append_stack(out, sources, step->stack, step->is_main);
    g_string_append(out, "</div>\n");
}

static void append_code(GString *out, SourceLine line, size_t from, size_t to) {
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, line.text + from, (gssize)(to - from));
    append_markup(out, "%s", visible->str);
}

/* `place` is that of the line's step, if it has one. */
static void append_line(GString *out, const SourceFile *file, int number, const Place *place) {
    SourceLine line = source_line(file, number);
    size_t end = MIN(line.length, LINE_BYTES), mark = end, mark_end = end;
    if (place && place->column && place->end_column > place->column) {
        mark = MIN((size_t)place->column - 1, end);
        mark_end = MIN((size_t)place->end_column - 1, end);
    }
    append_markup(out, "<div class=\"line%s\"><i>%d</i><code>", place ? " hit" : "", number);
    append_code(out, line, 0, mark);
    if (mark < mark_end) {
        g_string_append(out, "<mark>");
        append_code(out, line, mark, mark_end);
        g_string_append(out, "</mark>");
    }
    append_code(out, line, mark_end, end);
    g_string_append(out, end < line.length ? "&hellip;</code></div>\n" : "</code></div>\n");
}

/* Shows steps of one file, which come in the order of their lines. */
static void append_source(GString *out, Sources *sources, const Step *steps, const Step *end) {
    const SourceFile *file = sources_get(sources, steps->place.file);
    int shown = 0;
    for (const Step *step = steps; step < end; step++) {
        int line = step->place.line;
        if (!source_line(file, line).text) {
            if (line)
                append_markup(out, "<div class=\"line\"><i>%d</i><code></code></div>\n", line);
            append_step(out, sources, step);
            continue;
        }
        if (shown && line - CONTEXT_LINES > shown + 1)
            g_string_append(out, "<div class=\"skip\"></div>\n");
        for (int number = MAX(shown + 1, line - CONTEXT_LINES); number <= line; number++)
            append_line(out, file, number, number == line ? &step->place : NULL);
        append_step(out, sources, step);
        int last = MIN(line + CONTEXT_LINES, step + 1 < end ? step[1].place.line - 1 : G_MAXINT);
        for (shown = line; shown < MIN(last, source_line_count(file));)
            append_line(out, file, ++shown, NULL);
    }
}

/* By file, the finding's own last, and then by line. The sort is stable, so steps on one line stay in order. */
static int compare_steps(const void *a, const void *b, void *own_file) {
    Place left = ((const Step *)a)->place, right = ((const Step *)b)->place;
    left.column = right.column = 0;
    int order = THREE_WAY(g_strcmp0(left.file, own_file) == 0, g_strcmp0(right.file, own_file) == 0);
    return order ? order : place_compare(left, right);
}

static void append_steps(GString *out, Sources *sources, const Step *first, const Step *end) {
    for (const Step *next = first; first < end; first = next) {
        while (next < end && g_strcmp0(next->place.file, first->place.file) == 0)
            next++;
        append_markup(out, "<div class=\"source\"><h3>%s</h3>\n",
                      first->place.file ? path_shown(first->place.file) : "no source line");
        append_source(out, sources, first, next);
        g_string_append(out, "</div>\n");
    }
}

static void append_side(GString *out, Sources *sources, const char *title, const Step *step) {
    append_markup(out, "<section><h4>%s</h4>\n", title);
    append_steps(out, sources, step, step + 1);
    g_string_append(out, "</section>\n");
}

void html_append_story(GString *out, Sources *sources, const Finding *finding) {
    g_autoptr(GArray) story = g_array_new(false, false, sizeof(Step));
    Step own = {0, finding->place, finding->message, finding->run ? finding->run->stack : NULL, true}, rival = {0};
    for (guint i = 0; i < finding->notes->len; i++) {
        const Note *note = &g_array_index(finding->notes, Note, i);
        Step step = {i + 1, note->place, note->message, note->stack, note->is_other_side};
        if (note->is_other_side && !rival.number)
            rival = step;
        else
            g_array_append_val(story, step);
    }
    if (rival.number) {
        g_string_append(out, "<div class=\"sides\">\n");
        append_side(out, sources, "One access", &own);
        append_side(out, sources, "The other, in no order with it", &rival);
        g_string_append(out, "</div>\n");
    } else {
        g_array_append_val(story, own);
    }
    g_array_sort_with_data(story, compare_steps, (void *)finding->place.file);
    if (story->len)
        append_steps(out, sources, (const Step *)story->data, (const Step *)story->data + story->len);
}
