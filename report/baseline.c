#include "report/baseline.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/identity.h"
#include "report/rule_set.h"
#include "report/write.h"

enum { BASELINE_VERSION = 1 };

typedef struct {
    Severity severity;
    bool used;
} Entry;

/* The entries that one key finds: for each severity their positions in the file, less some that are used. */
typedef struct {
    GQueue positions[SEVERITY_ERROR + 1];
} Alike;

struct Baseline {
    GArray *entries;   /* of Entry */
    GHashTable *alike; /* key -> Alike. Each entry has two keys: with its context, and without */
};

/* An entry's key is this and then its path. `context` may be NULL. */
static GString *begin_entry_key(const char *rule, const char *function, const char *code, const char *context) {
    g_autofree char *short_code = identity_short_code(code);
    GString *key = identity_key(rule, NULL, function, short_code);
    if (context)
        g_string_append_printf(key, "@%s", context);
    return g_string_append_c(key, ':');
}

static void free_alike(void *data) {
    Alike *alike = data;
    for (size_t i = 0; i < G_N_ELEMENTS(alike->positions); i++)
        g_queue_clear(&alike->positions[i]);
    g_free(alike);
}

static bool read_entry(Baseline *baseline, json_t *record) {
    const char *rule, *severity, *file, *function, *code, *contexts[] = {NULL, NULL};
    Entry entry = {0};
    if (json_unpack(record, "{ss ss ss ss ss ss}", "rule", &rule, "severity", &severity, "file", &file, "function",
                    &function, "code", &code, "context", &contexts[0]) != 0 ||
        !severity_parse(severity, &entry.severity))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++) {
        g_autoptr(GString) key = g_string_append(begin_entry_key(rule, function, code, contexts[i]), file);
        Alike *alike = g_hash_table_lookup(baseline->alike, key->str);
        if (!alike)
            g_hash_table_insert(baseline->alike, g_strdup(key->str), alike = g_new0(Alike, 1));
        g_queue_push_tail(&alike->positions[entry.severity], GUINT_TO_POINTER(baseline->entries->len));
    }
    g_array_append_val(baseline->entries, entry);
    return true;
}

static bool read_entries(Baseline *baseline, json_t *document, const char *path, GError **error) {
    json_t *entries;
    int version;
    if (json_unpack(document, "{si}", "baseline", &version) == 0 && version != BASELINE_VERSION)
        return REPORT_FAIL(error, "%s: this release reads version %d of the baseline, not %d", path, BASELINE_VERSION,
                           version);
    if (json_unpack(document, "{si so}", "baseline", &version, "findings", &entries) != 0 || !json_is_array(entries))
        return REPORT_FAIL(error, "%s: not a baseline (--write-baseline makes one)", path);
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(baseline, json_array_get(entries, i)))
            return REPORT_FAIL(error, "%s: entry %zu of the baseline is damaged", path, i + 1);
    return true;
}

Baseline *baseline_load(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, "baseline", error);
    if (!text)
        return NULL;
    json_error_t problem;
    g_autoptr(json_t) document = json_loads(text, 0, &problem);
    if (!document) {
        (void)REPORT_FAIL(error, "%s:%d: not a baseline: %s", path, problem.line, problem.text);
        return NULL;
    }
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){g_array_new(false, false, sizeof(Entry)),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_alike)};
    if (!read_entries(baseline, document, path, error))
        g_clear_pointer(&baseline, baseline_free);
    return baseline;
}

void baseline_free(Baseline *baseline) {
    if (!baseline)
        return;
    g_array_unref(baseline->entries);
    g_hash_table_unref(baseline->alike);
    g_free(baseline);
}

/* The first in the file that is unused and at least this severe, or NULL. */
static Entry *first_unused(const Baseline *baseline, Alike *alike, Severity least) {
    Entry *first = NULL;
    for (Severity severity = least; alike && severity <= SEVERITY_ERROR; severity++) {
        for (GQueue *queue = &alike->positions[severity]; queue->length; g_queue_pop_head(queue)) {
            Entry *entry = &g_array_index(baseline->entries, Entry, GPOINTER_TO_UINT(g_queue_peek_head(queue)));
            if (!entry->used) {
                first = first && first < entry ? first : entry;
                break;
            }
        }
    }
    return first;
}

/* The finding's entry. Its path is the finding's or the last components of that, the more the better, so that
 * it matters neither where the checkout is nor where we are. A finding that has become more severe has none. */
static Entry *find_entry(Baseline *baseline, const Finding *finding, const char *context) {
    g_autofree char *file = g_utf8_make_valid(finding_anchor(finding).file, -1);
    g_autoptr(GString) key = begin_entry_key(rule_get(finding->rule)->name, finding->function, finding->code, context);
    size_t start = key->len;
    for (const char *tail = file; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL) {
        g_string_append(g_string_truncate(key, start), tail);
        Entry *entry = first_unused(baseline, g_hash_table_lookup(baseline->alike, key->str), finding->severity);
        if (entry)
            return entry;
    }
    return NULL;
}

static bool claim_entry(Baseline *baseline, const Finding *finding, const char *context) {
    Entry *entry = find_entry(baseline, finding, context);
    if (entry)
        entry->used = true;
    return entry;
}

bool baseline_lists(Baseline *baseline, const Finding *finding) {
    return find_entry(baseline, finding, NULL);
}

guint baseline_filter(Baseline *baseline, GPtrArray *findings, Sources *sources) {
    guint before = findings->len;
    g_autoptr(GPtrArray) contexts = identity_contexts(findings, sources);
    for (int by_context = 1; by_context >= 0; by_context--) {
        guint kept = 0;
        for (guint i = 0; i < findings->len; i++)
            if (!claim_entry(baseline, findings->pdata[i], by_context ? contexts->pdata[i] : NULL))
                findings->pdata[kept++] = findings->pdata[i];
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
    g_autoptr(GPtrArray) contexts = identity_contexts(findings, sources);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "{\"baseline\": %d, \"findings\": [", BASELINE_VERSION);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const char *context = contexts->pdata[i];
        g_string_append(out, i ? ",\n" : "\n");
        append_json(out,
                    json_pack("{so ss ss so so ss}", "file", json_text(identity_path(finding, folder, paths)), "rule",
                              rule_get(finding->rule)->name, "severity", severity_name(finding->severity), "function",
                              json_text(finding->function ? finding->function : ""), "code", json_text(finding->code),
                              "context", context),
                    0);
    }
    g_string_append(out, "\n]}\n");
    return file_write(path, out, error);
}
