#include "analyzer/installation/installation.h"

#include <glib.h>
#include <glob.h>
#include <stdbool.h>
#include <string.h>

/* A path from the build is absolute, or else relative to the folder that holds bin/cudalint. */
static const char *installed(const char *path) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *prefix = g_canonicalize_filename("../..", self);
    g_autofree char *absolute = g_canonicalize_filename(path, prefix);
    return g_intern_string(absolute);
}

static const char *if_installed(const char *path) {
    return g_file_test(installed(path), G_FILE_TEST_IS_DIR) ? installed(path) : NULL;
}

const char *installation_clang_folder(void) {
    return installed(CLANG_FOLDER);
}

const char *installation_cuda_prefix(void) {
    return installed(CUDA_PREFIX);
}

/* clang reads the newest GCC's, even if that one was installed for C alone, as a driver's kernel module does it. */
static bool system_has_cxx_headers(void) {
    glob_t compilers = {0};
    const char *newest = "";
    glob("/usr/lib{,64}/gcc/*/*/crtbegin.o", GLOB_BRACE, NULL, &compilers);
    for (size_t i = 0; i < compilers.gl_pathc; i++) {
        *strrchr(compilers.gl_pathv[i], '/') = '\0';
        const char *version = strrchr(compilers.gl_pathv[i], '/') + 1;
        newest = strverscmp(version, newest) > 0 ? version : newest;
    }
    g_autofree char *header = g_build_filename("/usr/include/c++", newest, "vector", NULL);
    globfree(&compilers);
    return g_file_test(header, G_FILE_TEST_EXISTS);
}

const char *installation_cxx_headers(void) {
    return system_has_cxx_headers() ? NULL : if_installed("lib/cudalint/c++");
}

const char *installation_c_headers(void) {
    return g_file_test("/usr/include/stdio.h", G_FILE_TEST_EXISTS) ? NULL : if_installed("lib/cudalint/c");
}
