#include "interposer/launcher/source/sent_frames.h"

#include "interposer/launcher/source/names.h"
#include "interposer/launcher/source/symbols.h"

#include <string.h>

enum { LINE, COLUMN, FUNCTION, PATH, FIELDS };

static void free_frame(void *data) {
    StackFrame *frame = data;
    g_free((char *)frame->place.file);
    g_free((char *)frame->function);
    g_free(frame);
}

GPtrArray *sent_frames_new(void) {
    return g_ptr_array_new_with_free_func(free_frame);
}

static const StackFrame *keep(GPtrArray *owner, StackFrame frame) {
    StackFrame *kept = g_memdup2(&frame, sizeof frame);
    g_ptr_array_add(owner, kept);
    return kept;
}

static int number(const char *text) {
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static void read_python_frame(GPtrArray *owner, char **fields, GArray *addresses) {
    const char *path = fields[PATH];
    if (number(fields[LINE]) <= 0 || strstr(path, "/python/_cudaguard/") || g_str_equal(path, "<shim>"))
        return;
    StackFrame frame = {.place.file = *path == '<' ? g_strdup(path) : g_canonicalize_filename(path, NULL),
                        .place.line = number(fields[LINE]),
                        .function = g_strdup(fields[FUNCTION]),
                        .module = PYTHON_MODULE};
    g_array_append_vals(addresses, &(Address){.in_python = keep(owner, frame)}, 1);
}

static void read_kernel_frame(GPtrArray *owner, char **fields, GArray *addresses) {
    const char *path = fields[PATH];
    StackFrame frame = {.place.file = g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : g_strdup(path),
                        .place.line = number(fields[LINE]),
                        .place.column = number(fields[COLUMN]),
                        .function = *fields[FUNCTION] ? name_for_reading(fields[FUNCTION]) : NULL,
                        .module = "device code"};
    g_array_append_vals(addresses, &(Address){.in_kernel = keep(owner, frame)}, 1);
}

/* Python sends one frame at a time. */
void sent_frames_read(GPtrArray *owner, const char *text, bool is_python, GArray *addresses) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", is_python ? 1 : -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", FIELDS);
        if (g_strv_length(fields) == FIELDS)
            (is_python ? read_python_frame : read_kernel_frame)(owner, fields, addresses);
    }
}
