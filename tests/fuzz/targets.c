/* libFuzzer's entry point runs the target that $FUZZ_TARGET names. Parsers that read files get the input in a file of
 * a temporary cache. */
#include "tests/fuzz/targets.h"

#include "analyzer/identity/identity.h"
#include "analyzer/ir/program.h"
#include "analyzer/ir/serialize.h"
#include "analyzer/project/compilation/database.h"
#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/scan.h"
#include "analyzer/project/shard.h"
#include "analyzer/project/units/summary.h"
#include "analyzer/project/units/unit.h"
#include "analyzer/project/workers/cache.h"
#include "analyzer/project/workers/inputs.h"

static const char key[] = "0000000000000000000000000000000000000000";

static const Cache *scratch(void) {
    static Cache *cache;
    if (!cache)
        cache = cache_open_temporary(NULL);
    return cache;
}

static const char *as_file(const char *data, size_t size) {
    const char *path = cache_path(scratch(), key, "input");
    g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    return path;
}

static bool translate(char *const *command) {
    g_autoptr(Flags) flags = flags_new();
    flags_add_command(flags, command, path_folder(cache_path(scratch(), key, "input")));
    flags->language = "cuda";
    g_ptr_array_unref(flags_to_arguments(flags));
    return !flags->problem;
}

static bool fuzz_command(const char *data, size_t size) {
    g_autofree char *line = g_strndup(data, size);
    g_auto(GStrv) words = flags_split(line);
    return words && translate(words);
}

static bool fuzz_options_file(const char *data, size_t size) {
    return translate((char *[]){"nvcc", "--options-file", (char *)as_file(data, size), NULL});
}

static bool fuzz_database(const char *data, size_t size) {
    g_autoptr(GPtrArray) commands = database_parse(data, size, "/compile_commands.json", NULL);
    for (guint i = 0; commands && i < commands->len; i++)
        translate(((CompileCommand *)commands->pdata[i])->command);
    return commands != NULL;
}

/* cudalint's own command line, one word to a line. GLib exits after it prints the help, so that is not asked for. */
static bool fuzz_arguments(const char *data, size_t size) {
    g_autofree char *line = g_strdup_printf("cudalint\n%.*s", (int)size, data);
    if (g_regex_match_simple("^(-[^-\\n]*[h?]|--(h|\\?))", line, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        return false;
    g_auto(GStrv) words = g_strsplit(line, "\n", -1);
    Report *report = report_new(TOOL_LINT);
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    bool is_valid = options_parse(&options, report, words, &error);
    report_free(report);
    return is_valid;
}

static bool fuzz_source(const char *data, size_t size) {
    Scan *scan = scan_text(data, size);
    bool is_accepted = !scan->refusal;
    scan_free(scan);
    return is_accepted;
}

/* A cache entry, and behind its checksum a manifest, with line ends for NULs. */
static bool fuzz_cache(const char *data, size_t size) {
    as_file(data, size);
    g_bytes_unref(cache_get(scratch(), key, "input"));
    char *records = g_memdup2(data, size);
    for (size_t i = 0; i < size; i++)
        records[i] = records[i] == '\n' ? '\0' : records[i];
    g_autoptr(GBytes) manifest = g_bytes_new_take(records, size);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_add(folders, (void *)path_folder(cache_path(scratch(), key, "input")));
    inputs_forget();
    return inputs_are_current(manifest, folders, INPUTS_SAME_CONTENT);
}

static bool fuzz_ir(const char *data, size_t size) {
    g_autoptr(GPtrArray) units = units_new();
    Unit *unit = units_add(units, "/unit.cu");
    unit_set_bytes(unit, g_bytes_new(data, size));
    unit_load(unit);
    if (!unit->ir)
        return false;
    unit_relocate(unit, "/tmp", "/moved");
    g_bytes_unref(ir_serialize(unit->ir));
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    g_ptr_array_add(loaded, unit->ir);
    g_ptr_array_unref(ir_link(loaded));
    return true;
}

static bool fuzz_shard(const char *data, size_t size) {
    g_autoptr(GPtrArray) units = units_new();
    g_autoptr(GArray) notices = g_array_new(false, false, sizeof(Notice));
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strndup(data, size);
    g_autoptr(GString) current = g_string_new(text);
    g_string_replace(current, "$BUILD", frontend_identity, 0);
    Report *report = report_new(TOOL_LINT);
    bool is_merged =
        shard_merge((char *[]){(char *)as_file(current->str, current->len), NULL}, report, units, notices, &error);
    if (is_merged) {
        summary_add_notices(report, notices);
        summary_add_units(report, units);
    }
    report_free(report);
    return is_merged;
}

bool fuzz_run(const char *target, const char *data, size_t size) {
    static const struct {
        const char *name;
        bool (*run)(const char *data, size_t size);
    } targets[] = {{"arguments", fuzz_arguments},
                   {"cache", fuzz_cache},
                   {"command", fuzz_command},
                   {"database", fuzz_database},
                   {"ir", fuzz_ir},
                   {"options-file", fuzz_options_file},
                   {"ptx", fuzz_ptx},
                   {"shard", fuzz_shard},
                   {"source", fuzz_source}};
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(target, targets[i].name) == 0)
            return targets[i].run(data, size);
    g_error("set FUZZ_TARGET to one of the targets in %s", __FILE__);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    fuzz_run(g_getenv("FUZZ_TARGET"), size ? data : "", size);
    return 0;
}
