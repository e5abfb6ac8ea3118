#include "report/baseline.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/rule_set.h"
#include "report/write.h"

enum { BASELINE_VERSION = 1, FINGERPRINT_DIGITS = 32, CONTEXT_DIGITS = 8, CONTEXT_REACH = 20 };

typedef struct {
    const char *file;
    const char *context;
    Severity severity;
    bool used;
} Entry;

struct Baseline {
    json_t *document;    /* owns the entries' strings */
    GHashTable *entries; /* key -> GArray of Entry */
};

static void append_squeezed(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    for (const char *at = valid; *at; at++)
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
    g_string_append_c(out, '\n');
}

static GString *key_of(const char *rule, const char *file, const char *function, const char *code) {
    GString *key = g_string_new(NULL);
    const char *const parts[] = {rule, file, function, code};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        append_squeezed(key, parts[i]);
    return key;
}

static char *digest(const GString *text, size_t digits) {
    char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    sum[digits] = '\0';
    return sum;
}

/* The path within the file's repository; outside one, the path below `folder` or else the bare name. */
static const char *project_path(const Finding *finding, const char *folder, GHashTable *known) {
    const char *file = finding_anchor(finding).file, *path = g_hash_table_lookup(known, file);
    if (path)
        return path;
    g_autofree char *repository = finding->place.file ? path_find_upwards(file, ".git") : NULL;
    if (repository || folder)
        path = path_below(file, repository ? repository : folder);
    path = path ? path : path_name(file);
    g_hash_table_insert(known, (void *)file, (void *)path);
    return path;
}

void findings_identify(GPtrArray *findings, Sources *sources) {
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) occurrences = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (!finding->code) {
            g_autofree char *code = source_code(sources_get(sources, finding->place.file), finding->place.line);
            finding->code = finding_keep(finding, code);
        }
        /* A merged finding keeps the fingerprint that it came with, unless another has it. */
        while (!finding->fingerprint || !g_hash_table_add(taken, (void *)finding->fingerprint)) {
            g_autoptr(GString) key = key_of(rule_get(finding->rule)->name, project_path(finding, NULL, paths),
                                            finding->function, finding->code);
            guint occurrence = GPOINTER_TO_UINT(g_hash_table_lookup(occurrences, key->str));
            g_hash_table_insert(occurrences, g_strdup(key->str), GUINT_TO_POINTER(occurrence + 1));
            g_string_append_printf(key, "%u", occurrence);
            g_autofree char *fingerprint = digest(key, FINGERPRINT_DIGITS);
            finding->fingerprint = finding_keep(finding, fingerprint);
        }
    }
}

/* A digest of the code before and after the finding. Of several equal lines, it tells the old ones from a new one. */
static char *context_of(const Finding *finding, Sources *sources) {
    const SourceFile *file = sources_get(sources, finding->place.file);
    g_autoptr(GString) neighbours = g_string_new(NULL);
    for (int step = -1; step <= 1; step += 2) {
        for (int distance = 1; distance <= CONTEXT_REACH; distance++) {
            g_autofree char *code = source_code(file, finding->place.line + step * distance);
            if (*code) {
                append_squeezed(neighbours, code);
                break;
            }
        }
    }
    return digest(neighbours, CONTEXT_DIGITS);
}

static bool read_entries(Baseline *baseline, const char *path, GError **error) {
    json_t *entries, *record;
    int version;
    size_t i;
    if (json_unpack(baseline->document, "{si}", "baseline", &version) == 0 && version != BASELINE_VERSION)
        return REPORT_FAIL(error, "%s: this release reads version %d of the baseline, not %d", path, BASELINE_VERSION,
                           version);
    if (json_unpack(baseline->document, "{si so}", "baseline", &version, "findings", &entries) != 0 ||
        !json_is_array(entries))
        return REPORT_FAIL(error, "%s: not a baseline (--write-baseline makes one)", path);
    json_array_foreach(entries, i, record) {
        const char *rule, *severity, *function, *code;
        Entry entry = {0};
        if (json_unpack(record, "{ss ss ss ss ss ss}", "rule", &rule, "severity", &severity, "file", &entry.file,
                        "function", &function, "code", &code, "context", &entry.context) != 0 ||
            !severity_parse(severity, &entry.severity))
            return REPORT_FAIL(error, "%s: entry %zu of the baseline is damaged", path, i + 1);
        g_autoptr(GString) key = key_of(rule, path_name(entry.file), function, code);
        GArray *alike = g_hash_table_lookup(baseline->entries, key->str);
        if (!alike) {
            alike = g_array_new(false, false, sizeof(Entry));
            g_hash_table_insert(baseline->entries, g_strdup(key->str), alike);
        }
        g_array_append_val(alike, entry);
    }
    return true;
}

Baseline *baseline_load(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, "baseline", error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *document = json_loads(text, 0, &problem);
    if (!document) {
        (void)REPORT_FAIL(error, "%s:%d: not a baseline: %s", path, problem.line, problem.text);
        return NULL;
    }
    Baseline *baseline = g_new(Baseline, 1);
    *baseline =
        (Baseline){document, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    if (!read_entries(baseline, path, error))
        g_clear_pointer(&baseline, baseline_free);
    return baseline;
}

void baseline_free(Baseline *baseline) {
    if (!baseline)
        return;
    g_hash_table_unref(baseline->entries);
    json_decref(baseline->document);
    g_free(baseline);
}

/* Whether `tail` is `path` or its last components, so that it matters neither where the checkout is nor where we are.
 */
static bool ends_with_path(const char *path, const char *tail) {
    size_t rest = strlen(path) - strlen(tail);
    return g_str_has_suffix(path, tail) && (rest == 0 || path[rest - 1] == '/');
}

/* Uses up the finding's entry, the one with the longest path. A finding that has become more severe has none. */
static bool claim_entry(Baseline *baseline, const Finding *finding, const char *context) {
    g_autofree char *file = g_utf8_make_valid(finding_anchor(finding).file, -1);
    g_autoptr(GString) key = key_of(rule_get(finding->rule)->name, path_name(file), finding->function, finding->code);
    GArray *alike = g_hash_table_lookup(baseline->entries, key->str);
    Entry *best = NULL;
    for (guint i = 0; alike && i < alike->len; i++) {
        Entry *entry = &g_array_index(alike, Entry, i);
        if (!entry->used && entry->severity >= finding->severity &&
            (!context || g_str_equal(context, entry->context)) && ends_with_path(file, entry->file) &&
            (!best || strlen(entry->file) > strlen(best->file)))
            best = entry;
    }
    if (best)
        best->used = true;
    return best != NULL;
}

guint baseline_filter(Baseline *baseline, GPtrArray *findings, Sources *sources) {
    guint before = findings->len;
    for (int by_context = 1; by_context >= 0; by_context--) {
        guint kept = 0;
        for (guint i = 0; i < findings->len; i++) {
            g_autofree char *context = by_context ? context_of(findings->pdata[i], sources) : NULL;
            if (!claim_entry(baseline, findings->pdata[i], context))
                findings->pdata[kept++] = findings->pdata[i];
        }
        g_ptr_array_set_size(findings, (gint)kept);
    }
    return before - findings->len;
}

/* The deepest folder that holds every finding's file, or NULL. */
static char *common_folder(const GPtrArray *findings) {
    char *folder = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const char *file = ((const Finding *)findings->pdata[i])->place.file;
        if (!file || !g_path_is_absolute(file))
            continue;
        if (!folder)
            folder = g_strdup(file);
        for (char *slash; !path_below(file, folder) && (slash = strrchr(folder, '/'));)
            *slash = '\0';
    }
    return folder;
}

/* An entry a line, in the order of the source, so that a change to the file reads well in review. */
bool baseline_write(const char *path, const GPtrArray *findings, Sources *sources, GError **error) {
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *folder = common_folder(findings);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "{\"baseline\": %d, \"findings\": [", BASELINE_VERSION);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *context = context_of(finding, sources);
        g_string_append(out, i ? ",\n" : "\n");
        append_json(out,
                    json_pack("{so ss ss so so ss}", "file", json_text(project_path(finding, folder, paths)), "rule",
                              rule_get(finding->rule)->name, "severity", severity_name(finding->severity), "function",
                              json_text(finding->function ? finding->function : ""), "code", json_text(finding->code),
                              "context", context),
                    0);
    }
    g_string_append(out, "\n]}\n");
    return file_write(path, out, error);
}
