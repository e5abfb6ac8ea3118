#include "analyzer/project/files/paths.h"

#include <dirent.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *working_directory(void) {
    static const char *directory;
    if (!directory)
        directory = intern_take(g_get_current_dir());
    return directory;
}

const char *path_resolve(const char *folder, const char *name) {
    return intern_take(g_canonicalize_filename(name, folder ? folder : working_directory()));
}

const char *path_folder(const char *path) {
    return intern_take(g_path_get_dirname(path));
}

const char *path_physical(const char *path) {
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    const char *physical = g_hash_table_lookup(known, path);
    if (!physical && (physical = intern_take(realpath(path, NULL))))
        g_hash_table_insert(known, (void *)g_intern_string(path), (void *)physical);
    return physical ? physical : path;
}

bool path_is_within(const char *path, const char *folder) {
    return strcmp(path, folder) == 0 || path_below(path, folder);
}

bool path_is_file(const char *path) {
    static GHashTable *answers;
    if (!answers)
        answers = g_hash_table_new(NULL, NULL);
    void *answer;
    if (!g_hash_table_lookup_extended(answers, path, NULL, &answer)) {
        struct stat status;
        answer = GINT_TO_POINTER(stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
        g_hash_table_insert(answers, (void *)path, answer);
    }
    return answer != NULL;
}

bool folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0;
}

GPtrArray *folder_list(const char *folder) {
    DIR *stream = opendir(folder);
    if (!stream)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(stream);
    g_ptr_array_sort(names, compare_strings);
    return names;
}

static int compare_versions_descending(const void *a, const void *b) {
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

void folder_glob(const char *folder, const char *pattern, GPtrArray *matches) {
    g_autoptr(GString) full = g_string_new(NULL);
    for (const char *c = folder; *c; c++)
        g_string_append_printf(full, "%s%c", strchr("*?[]{}\\", *c) ? "\\" : "", *c);
    g_string_append_printf(full, "/%s", pattern);
    glob_t found;
    if (glob(full->str + g_str_has_prefix(full->str, "//"), GLOB_BRACE, NULL, &found) != 0)
        return;
    qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), compare_versions_descending);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(matches, (void *)path_resolve(NULL, found.gl_pathv[i]));
    globfree(&found);
}

FileKind file_kind(const char *path) {
    static const struct {
        const char *suffix;
        FileKind kind;
    } kinds[] = {{".cu", FILE_CUDA},         {".cpp", FILE_CXX},    {".cc", FILE_CXX},        {".cxx", FILE_CXX},
                 {".c++", FILE_CXX},         {".C", FILE_CXX},      {".c", FILE_C},           {".h", FILE_HEADER},
                 {".cuh", FILE_CUDA_HEADER}, {".hpp", FILE_HEADER}, {".hh", FILE_HEADER},     {".hxx", FILE_HEADER},
                 {".inl", FILE_HEADER},      {".tpp", FILE_HEADER}, {".hu", FILE_CUDA_HEADER}};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(suffix, kinds[i].suffix) == 0)
            return kinds[i].kind;
    return FILE_OTHER;
}

bool file_is_source(const char *path) {
    FileKind kind = file_kind(path);
    return kind == FILE_CUDA || kind == FILE_CXX || kind == FILE_C;
}

bool file_is_header(const char *path) {
    FileKind kind = file_kind(path);
    return kind == FILE_CUDA_HEADER || kind == FILE_HEADER;
}
