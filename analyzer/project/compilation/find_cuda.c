/* FindCUDA writes a CMake script for each .cu file, TARGET_generated_FILE.cu.o.cmake, which sets the parts of its nvcc
 * command as variables. */
#include "analyzer/project/compilation/database.h"

#include "analyzer/project/files/paths.h"

#include <string.h>

enum { MAX_DEPTH = 12 };

/* Appends the items of `set(NAME ...)`, each after a prefix. */
static void add_list(const char *script, const char *name, const char *prefix, GPtrArray *words) {
    g_autofree char *pattern = g_strdup_printf("^set\\(%s +(?|\\[==\\[(.*)\\]==\\]|(.*))\\)( #.*)?$", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, script, 0, &match))
        return;
    g_autofree char *value = g_match_info_fetch(match, 1);
    bool is_verbatim = *prefix && value[0] != '"';
    g_auto(GStrv) arguments = is_verbatim ? g_strsplit(value, "\n", -1) : flags_split(value);
    for (char **argument = arguments; argument && *argument; argument++) {
        g_auto(GStrv) items = g_strsplit(*argument, ";", -1);
        for (char **item = items; *item; item++)
            if (**item)
                g_ptr_array_add(words, g_strconcat(prefix, *item, NULL));
    }
}

static void add_script(const char *path, GPtrArray *commands) {
    g_autofree char *script = NULL;
    g_autoptr(GPtrArray) source = g_ptr_array_new_with_free_func(g_free);
    if (g_file_get_contents(path, &script, NULL, NULL))
        add_list(script, "source_file", "", source);
    if (source->len != 1)
        return;
    GPtrArray *words = g_ptr_array_new();
    add_list(script, "CUDA_NVCC_EXECUTABLE", "", words);
    if (!words->len)
        g_ptr_array_add(words, g_strdup("nvcc"));
    add_list(script, "CUDA_NVCC_FLAGS", "", words);
    add_list(script, "nvcc_flags", "", words);
    add_list(script, "CMAKE_HOST_FLAGS", "", words);
    add_list(script, "CUDA_NVCC_INCLUDE_DIRS", "-I", words);
    add_list(script, "CUDA_NVCC_COMPILE_DEFINITIONS", "-D", words);
    g_ptr_array_add(words, NULL);
    CompileCommand command = {path_resolve(path_folder(path), source->pdata[0]), path_folder(path),
                              (char **)g_ptr_array_free(words, false)};
    g_ptr_array_add(commands, g_memdup2(&command, sizeof command));
}

static void search(const char *folder, int depth, GPtrArray *commands) {
    g_autoptr(GPtrArray) names = depth < MAX_DEPTH ? folder_list(folder) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_pattern_match_simple("*_generated_*.cu.*.cmake", name))
            add_script(g_intern_string(path), commands);
        else if (name[0] != '.' && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            search(path, depth + 1, commands);
    }
}

void find_cuda_add_commands(const char *build_folder, GPtrArray *commands) {
    search(build_folder, 0, commands);
}
