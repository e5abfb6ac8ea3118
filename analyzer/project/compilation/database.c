/* Bear also records the host compiler that nvcc runs, on the source itself and on temporary files. Those are dropped.
 */
#include "analyzer/project/compilation/database.h"

#include "analyzer/project/files/paths.h"
#include "report/error.h"

#include <jansson.h>
#include <string.h>

static void free_command(void *data) {
    CompileCommand *command = data;
    g_strfreev(command->command);
    g_free(command);
}

static char **read_words(const json_t *entry) {
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!arguments) {
        const char *line = json_string_value(json_object_get(entry, "command"));
        return line ? flags_split(line) : NULL;
    }
    g_auto(GStrv) words = g_new0(char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (!(words[i] = g_strdup(json_string_value(json_array_get(arguments, i)))))
            return NULL;
    return g_steal_pointer(&words);
}

static CompileCommand *read_entry(const json_t *entry, const char *base) {
    const char *folder = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    g_auto(GStrv) words = read_words(entry);
    if (!folder || !file || !words || !words[0])
        return NULL;
    CompileCommand *command = g_new(CompileCommand, 1);
    command->folder = path_resolve(base, folder);
    command->file = path_resolve(command->folder, file);
    command->command = g_steal_pointer(&words);
    return command;
}

static bool is_run_by_nvcc(const CompileCommand *command) {
    const char *const *words = (const char *const *)command->command;
    bool is_nvcc = g_str_has_prefix(path_name(words[0]), "nvcc");
    for (const char *const *word = words; *word && !is_nvcc; word++)
        if (g_str_has_prefix(*word, "-D__CUDA_ARCH__="))
            return true;
    return g_str_has_prefix(path_name(command->file), "tmpxft_") ||
           (g_strv_contains(words, "-D__NVCC__") && g_strv_contains(words, "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1")) ||
           (g_strv_contains(words, "-E") && !is_nvcc);
}

static bool read_entries(const json_t *root, const char *path, GPtrArray *commands, GError **error) {
    if (!json_is_array(root))
        return REPORT_FAIL(error, "%s: not a compilation database: expected a list of commands", path_shown(path));

    for (size_t i = 0; i < json_array_size(root); i++) {
        CompileCommand *command = read_entry(json_array_get(root, i), path_folder(path));
        if (!command)
            return REPORT_FAIL(
                error, "%s: entry %zu needs \"directory\", \"file\" and a well-formed \"command\" or \"arguments\"",
                path_shown(path), i + 1);
        if (file_is_source(command->file) && !is_run_by_nvcc(command))
            g_ptr_array_add(commands, command);
        else
            free_command(command);
    }
    return true;
}

GPtrArray *database_parse(const char *text, size_t length, const char *path, GError **error) {
    size_t mark = length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_auto_t *root = json_loadb(text + mark, length - mark, 0, &problem);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(free_command);
    bool is_read = root ? read_entries(root, path, commands, error)
                        : REPORT_FAIL(error, "%s:%d: not valid JSON: %s", path_shown(path), problem.line, problem.text);
    return is_read ? g_steal_pointer(&commands) : NULL;
}

bool database_has_cuda(const GPtrArray *commands) {
    for (guint i = 0; i < commands->len; i++)
        if (file_kind(((const CompileCommand *)commands->pdata[i])->file) == FILE_CUDA)
            return true;
    return false;
}

GPtrArray *database_read(const char *path, GError **error) {
    const char *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : path_resolve(path, "compile_commands.json");
    g_autofree char *text = NULL;
    size_t length;
    bool is_read = path_is_file(file) ? g_file_get_contents(file, &text, &length, error)
                                      : REPORT_FAIL(error,
                                                    "no compile_commands.json in '%s' (CMake writes one with "
                                                    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON)",
                                                    path_shown(path));
    GPtrArray *commands = is_read ? database_parse(text, length, file, error) : NULL;
    if (commands && !database_has_cuda(commands))
        find_cuda_add_commands(path_folder(file), commands);
    return commands;
}
