#include "report/diff.h"

#include <stdbool.h>

enum { CONTEXT_LINES = 3 };

typedef struct {
    const char *text;
    size_t length; /* with its line feed, if it has one */
    char mark;     /* ' ', '-' or '+' */
} Line;

static void add_lines(GArray *lines, const char *at, const char *end, char mark) {
    while (at < end) {
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        Line line = {at, (size_t)((feed ? feed + 1 : end) - at), mark};
        g_array_append_val(lines, line);
        at += line.length;
    }
}

/* Every line of both files, in order, with those that they share once. */
typedef struct {
    GArray *lines;
    GArray *added; /* these wait for the end of a run of changed lines, to follow all that it removes */
} Script;

static void end_run(Script script) {
    g_array_append_vals(script.lines, script.added->data, script.added->len);
    g_array_set_size(script.added, 0);
}

static void add_shared(Script script, const char *at, const char *end) {
    if (at < end)
        end_run(script);
    add_lines(script.lines, at, end, ' ');
}

static bool lines_equal(const GArray *old, guint i, const GArray *new, guint j) {
    const Line *a = &g_array_index(old, Line, i), *b = &g_array_index(new, Line, j);
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* A change may only add lines before or after the one that it touches, which is then shared. */
static void add_changed(Script script, const GArray *old, const GArray *new) {
    guint common = MIN(old->len, new->len), head = 0, tail = 0;
    while (head < common && lines_equal(old, head, new, head))
        head++;
    while (head + tail < common && lines_equal(old, old->len - 1 - tail, new, new->len - 1 - tail))
        tail++;
    for (guint i = 0; i <= old->len; i++) {
        for (guint j = head; i == head && j < new->len - tail; j++)
            g_array_append_val(script.added, g_array_index(new, Line, j));
        const Line *line = i < old->len ? &g_array_index(old, Line, i) : NULL;
        if (line && (i < head || i >= old->len - tail))
            add_shared(script, line->text, line->text + line->length);
        else if (line)
            g_array_append_vals(script.lines, line, 1);
    }
}

static size_t end_of_line(const GString *text, size_t offset) {
    const char *feed = memchr(text->str + offset, '\n', text->len - offset);
    return feed ? (size_t)(feed + 1 - text->str) : text->len;
}

static GArray *align(const GString *before, const GString *after, const GArray *changes) {
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(Line));
    Script script = {g_array_new(false, false, sizeof(Line)), added};
    size_t done = 0, growth = 0; /* modulo the size of size_t, as a text may shrink */
    for (guint i = 0; i < changes->len;) {
        const char *feed = memrchr(before->str + done, '\n', g_array_index(changes, Change, i).offset - done);
        size_t start = feed ? (size_t)(feed + 1 - before->str) : done, new_start = start + growth, end = start;
        do {
            Change change = g_array_index(changes, Change, i++);
            if (change.offset + change.old_length >= end)
                end = end_of_line(before, change.offset + change.old_length);
            growth += change.new_length - change.old_length;
        } while (i < changes->len && (g_array_index(changes, Change, i).offset < end || end == before->len));
        g_autoptr(GArray) old = g_array_new(false, false, sizeof(Line)), new = g_array_new(false, false, sizeof(Line));
        add_lines(old, before->str + start, before->str + end, '-');
        add_lines(new, after->str + new_start, after->str + (end + growth), '+');
        add_shared(script, before->str + done, before->str + start);
        add_changed(script, old, new);
        done = end;
    }
    end_run(script);
    add_shared(script, before->str + done, before->str + before->len);
    return script.lines;
}

static guint count_without(const Line *lines, guint count, char mark) {
    guint total = 0;
    for (guint i = 0; i < count; i++)
        total += lines[i].mark != mark;
    return total;
}

/* How many lines of the script have been passed, and how many of those are in each file. */
typedef struct {
    guint passed, old, new;
} Position;

static void append_hunk(GString *out, const Line *lines, guint start, guint end, Position *at) {
    at->old += count_without(lines + at->passed, start - at->passed, '+');
    at->new += count_without(lines + at->passed, start - at->passed, '-');
    at->passed = start;
    guint old = count_without(lines + start, end - start, '+'), new = count_without(lines + start, end - start, '-');
    g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", at->old + (old > 0), old, at->new + (new > 0), new);
    for (const Line *line = lines + start; line < lines + end; line++) {
        g_string_append_c(out, line->mark);
        g_string_append_len(out, line->text, (gssize)line->length);
        if (line->text[line->length - 1] != '\n')
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
}

/* As git writes names: in C quotes when they hold unusual bytes, and ended by a tab when they hold a space. */
static void append_name(GString *out, const char *marks, char side, const char *path) {
    g_autofree char *escaped = g_strescape(path + (*path == '/'), NULL);
    const char *quote = strchr(escaped, '\\') ? "\"" : "";
    g_string_append_printf(out, "%s %s%c/%s%s%s\n", marks, quote, side, escaped, quote, strchr(path, ' ') ? "\t" : "");
}

void diff_append(GString *out, const char *path, const GString *before, const GString *after, const GArray *changes) {
    if (g_string_equal(before, after))
        return;
    g_autoptr(GArray) script = align(before, after, changes);
    Position at = {0};
    const Line *lines = (const Line *)script->data;
    append_name(out, "---", 'a', path);
    append_name(out, "+++", 'b', path);
    for (guint first = 0; first < script->len; first++) {
        if (lines[first].mark == ' ')
            continue;
        guint last = first;
        for (guint i = first; i < script->len && i <= last + 2 * CONTEXT_LINES + 1; i++)
            if (lines[i].mark != ' ')
                last = i;
        append_hunk(out, lines, first - MIN(first, CONTEXT_LINES), MIN(script->len, last + 1 + CONTEXT_LINES), &at);
        first = last;
    }
}
