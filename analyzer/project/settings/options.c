/* GLib reads the command line, once what follows "--" has been set aside. */
#include "analyzer/project/settings/options.h"

#include "analyzer/project/settings/limits.h"
#include "report/error.h"

#include <sched.h>
#include <string.h>

enum { MAX_JOBS = 512, MAX_SHARDS = 100000, MAX_SECONDS = 86400, MAX_BUDGET = 1000 };

static bool read_number(const char *text, int most, int *number) {
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return false;
    *number = (int)value;
    return true;
}

static gboolean read_jobs(G_GNUC_UNUSED const char *name, const char *value, void *options, GError **error) {
    return read_number(value, MAX_JOBS, &((Options *)options)->jobs) ||
           REPORT_FAIL(error, "-j needs a number from 1 to %d, not '%s'", MAX_JOBS, value);
}

static gboolean read_timeout(const char *name, const char *value, void *options, GError **error) {
    return read_number(value, MAX_SECONDS, &((Options *)options)->file_seconds) ||
           REPORT_FAIL(error, "%s needs a number of seconds from 1 to %d, not '%s'", name, MAX_SECONDS, value);
}

static gboolean read_budget(const char *name, const char *value, void *options, GError **error) {
    return read_number(value, MAX_BUDGET, &((Options *)options)->budget) ||
           REPORT_FAIL(error, "%s needs a number from 1 to %d, not '%s'", name, MAX_BUDGET, value);
}

static gboolean read_shard(const char *name, const char *value, void *data, GError **error) {
    Options *options = data;
    g_auto(GStrv) parts = g_strsplit(value, "/", -1);
    return (g_strv_length(parts) == 2 && read_number(parts[1], MAX_SHARDS, &options->shard_count) &&
            read_number(parts[0], options->shard_count, &options->shard)) ||
           REPORT_FAIL(error, "%s needs I/N with I from 1 to N, such as 2/4, not '%s'", name, value);
}

static void add_options(GOptionContext *context, Options *options) {
    const GOptionEntry entries[] = {
        {"build-dir", 'p', 0, G_OPTION_ARG_FILENAME, &options->build_folder,
         "Take files and flags from DIR/compile_commands.json", "DIR"},
        {"jobs", 'j', 0, G_OPTION_ARG_CALLBACK, (void *)read_jobs, "Run N workers (default: one for each core)", "N"},
        {"cuda-path", 0, 0, G_OPTION_ARG_FILENAME, &options->cuda_path, "Use the CUDA toolkit in DIR", "DIR"},
        {"cache-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->cache_folder,
         "Keep the cache in DIR (default: ~/.cache/cudalint)", "DIR"},
        {"no-cache", 0, 0, G_OPTION_ARG_NONE, &options->no_cache, "Neither read nor keep a cache", NULL},
        {"fix", 0, 0, G_OPTION_ARG_NONE, &options->fix, "Apply the remedies that are certain", NULL},
        {"diff", 0, 0, G_OPTION_ARG_NONE, &options->diff, "Print those remedies as a patch, and change nothing", NULL},
        {"shard", 0, 0, G_OPTION_ARG_CALLBACK, (void *)read_shard,
         "Check the I-th of N parts; join their JSON reports with --merge", "I/N"},
        {"file-timeout", 0, 0, G_OPTION_ARG_CALLBACK, (void *)read_timeout,
         "Refuse a file that takes more CPU time to parse (default: 30)", "SECONDS"},
        {"budget", 0, 0, G_OPTION_ARG_CALLBACK, (void *)read_budget,
         "Let the analysis take N times its usual number of steps", "N"},
        {"dump-ir", 0, 0, G_OPTION_ARG_NONE, &options->dump_ir, "Print the files as the analysis sees them, and stop",
         NULL},
        {"trace", 0, 0, G_OPTION_ARG_STRING, &options->traced, "Print each step of the analysis of a function",
         "FUNCTION"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->paths, NULL, "[PATH...] [-- COMPILER_FLAGS]"},
        {0},
    };
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context,
                                 "Finds misuse of the CUDA host API in source files and folders (default: .).");
    g_option_context_set_description(
        context, "Exit status: 0 clean, 1 findings, 2 bad usage or failure, 3 not everything was checked.");
}

static int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? MIN(CPU_COUNT(&cores), MAX_JOBS) : 1;
}

/* The words before "--". GLib does not read "-j8" as make does, so that becomes "--jobs=8". */
static char **own_words(char *const *arguments, char ***rest) {
    GPtrArray *words = g_ptr_array_new();
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        bool is_joined = g_str_has_prefix(*arguments, "-j") && g_ascii_isdigit((*arguments)[2]);
        g_ptr_array_add(words, is_joined ? g_strconcat("--jobs=", *arguments + 2, NULL) : g_strdup(*arguments));
    }
    g_ptr_array_add(words, NULL);
    *rest = g_strdupv((char **)arguments + (*arguments != NULL));
    return (char **)g_ptr_array_free(words, false);
}

static bool check_combination(const Options *options, const Report *report, GError **error) {
    if (options->fix && options->diff)
        return REPORT_FAIL(error, "--fix and --diff cannot be used together");
    if (options->shard_count && report_merge_requested(report))
        return REPORT_FAIL(error, "--shard and --merge cannot be used together");
    if (report_merge_requested(report) && !options->paths[0])
        return REPORT_FAIL(error, "--merge needs at least one report");
    return true;
}

bool options_parse(Options *options, Report *report, char *const *arguments, GError **error) {
    *options = (Options){.budget = 1, .jobs = usable_cores(), .file_seconds = DEFAULT_FILE_SECONDS};
    g_auto(GStrv) words = own_words(arguments, &options->compiler_flags);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    add_options(context, options);
    report_add_options(report, context);
    int count = (int)g_strv_length(words);
    g_autofree char **unparsed = g_memdup2(words, (count + 1) * sizeof *words);
    bool is_parsed = report_parse_options(context, &count, &unparsed, error);
    if (!options->paths)
        options->paths = g_new0(char *, 1);
    return is_parsed && check_combination(options, report, error);
}

void options_clear(Options *options) {
    g_strfreev(options->paths);
    g_strfreev(options->compiler_flags);
    g_free(options->build_folder);
    g_free(options->cuda_path);
    g_free(options->cache_folder);
    g_free(options->traced);
}
