#include "interposer/launcher/source/python.h"

#include <string.h>

static bool matches(const char *pattern, const char *text) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

StackFrame *python_frame_read(const char *text) {
    g_auto(GStrv) fields = g_strsplit(text, "\t", 4);
    int line = g_strv_length(fields) == 4 ? (int)g_ascii_strtoll(fields[0], NULL, 10) : 0;
    if (line <= 0 || strstr(fields[3], "/python/_cudaguard/") || g_str_equal(fields[3], "<shim>"))
        return NULL;
    StackFrame frame = {
        .place = {.file = *fields[3] == '<' ? g_strdup(fields[3]) : g_canonicalize_filename(fields[3], NULL),
                  .line = line},
        .function = g_strdup(fields[2]),
        .module = PYTHON_MODULE};
    return g_memdup2(&frame, sizeof frame);
}

void python_frame_free(StackFrame *frame) {
    g_free((char *)frame->place.file);
    g_free((char *)frame->function);
    g_free(frame);
}

Author python_author(const char *path) {
    if (matches("/(site|dist)-packages/(torch|cupy|cupyx|cupy_backends|triton|jax|jaxlib|numba|numpy|_pytest|pluggy)/|"
                "/torchinductor_[^/]*/|/inductor_cache/|/\\.triton/|^<(?!string>|stdin>)",
                path))
        return AUTHOR_FRAMEWORK;
    if (matches("/(site|dist)-packages/|^<", path))
        return AUTHOR_PACKAGE;
    return matches("/lib(64)?/python3\\.\\d+t?/", path) ? AUTHOR_FRAMEWORK : AUTHOR_USER;
}

bool python_is_interpreter(const char *module) {
    return matches("/(lib)?python[0-9.]*[a-z]?(\\.so[^/]*)?$", module);
}
