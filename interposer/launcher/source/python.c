#include "interposer/launcher/source/python.h"

#include <glib.h>

static bool matches(const char *pattern, const char *text) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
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
