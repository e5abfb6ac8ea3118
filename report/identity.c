#include "report/identity.h"

#include "report/files.h"

enum { FINGERPRINT_DIGITS = 32, CONTEXT_DIGITS = 8, CONTEXT_REACH = 20, LONG_LINE_BYTES = 1000, LONG_LINE_SHOWN = 200 };

static void append_squeezed(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    for (const char *at = valid; *at; at++)
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
    g_string_append_c(out, '\n');
}

GString *identity_key(const char *rule, const char *file, const char *function, const char *code) {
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

const char *identity_path(const Finding *finding, const char *folder, GHashTable *known) {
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

char *identity_short_code(const char *code) {
    g_autoptr(GString) squeezed = g_string_new(NULL);
    append_squeezed(squeezed, code);
    if (squeezed->len <= LONG_LINE_BYTES)
        return g_strdup(code);
    g_autofree char *start = g_utf8_substring(squeezed->str, 0, LONG_LINE_SHOWN);
    g_autofree char *sum = digest(squeezed, FINGERPRINT_DIGITS);
    return g_strconcat(start, "...", sum, NULL);
}

static bool on_same_line(const Finding *a, const Finding *b) {
    return a && a->place.line == b->place.line && g_strcmp0(a->place.file, b->place.file) == 0;
}

/* Findings that only their order tells apart. A fingerprint is the digest of their key and a number. */
typedef struct {
    GChecksum *key;
    guint count;
} Series;

typedef struct {
    GHashTable *paths;  /* for identity_path */
    GHashTable *series; /* the digest of a key -> Series */
    /* The line that was read last. */
    const Finding *reader;
    char *code;
    char *short_code;
    GHashTable *line_series; /* a key without its code -> Series */
} Identifier;

static void free_series(void *series) {
    g_checksum_free(((Series *)series)->key);
    g_free(series);
}

static Series *series_of(Identifier *identifier, const Finding *finding, const char *code) {
    const char *rule = rule_get(finding->rule)->name, *path = identity_path(finding, NULL, identifier->paths);
    g_autoptr(GString) place = identity_key(rule, path, finding->function, NULL);
    Series *series = code == identifier->code ? g_hash_table_lookup(identifier->line_series, place->str) : NULL;
    if (series)
        return series;
    g_autoptr(GString) key = identity_key(rule, path, finding->function, code);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)key->str, (gssize)key->len);
    g_autoptr(GChecksum) closed = g_checksum_copy(sum);
    if (!(series = g_hash_table_lookup(identifier->series, g_checksum_get_string(closed)))) {
        series = g_memdup2(&(Series){g_steal_pointer(&sum), 0}, sizeof *series);
        g_hash_table_insert(identifier->series, g_strdup(g_checksum_get_string(closed)), series);
    }
    if (code == identifier->code)
        g_hash_table_insert(identifier->line_series, g_strdup(place->str), series);
    return series;
}

static const char *next_fingerprint(Series *series, Finding *finding) {
    g_autoptr(GChecksum) sum = g_checksum_copy(series->key);
    g_autofree char *number = g_strdup_printf("%u", series->count++);
    g_checksum_update(sum, (const guchar *)number, -1);
    g_autofree char *fingerprint = g_strndup(g_checksum_get_string(sum), FINGERPRINT_DIGITS);
    return finding_keep(finding, fingerprint);
}

/* Gives the finding its `code`, and returns that in full. */
static const char *read_code(Identifier *identifier, Finding *finding, Sources *sources) {
    if (!on_same_line(identifier->reader, finding)) {
        g_free(identifier->code);
        g_free(identifier->short_code);
        g_hash_table_remove_all(identifier->line_series);
        identifier->reader = finding;
        identifier->code = source_code(sources_get(sources, finding->place.file), finding->place.line);
        identifier->short_code = identity_short_code(identifier->code);
    }
    finding->code = finding_keep(finding, identifier->short_code);
    return identifier->code;
}

void findings_identify(GPtrArray *findings, Sources *sources) {
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_series);
    g_autoptr(GHashTable) line_series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Identifier identifier = {.paths = paths, .series = series, .line_series = line_series};
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        const char *code = finding->code ? finding->code : read_code(&identifier, finding, sources);
        /* A merged finding keeps the fingerprint that it came with, unless another has it. */
        for (Series *own = NULL; !finding->fingerprint || !g_hash_table_add(taken, (void *)finding->fingerprint);) {
            own = own ? own : series_of(&identifier, finding, code);
            finding->fingerprint = next_fingerprint(own, finding);
        }
    }
    g_free(identifier.code);
    g_free(identifier.short_code);
}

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

GPtrArray *identity_contexts(const GPtrArray *findings, Sources *sources) {
    GPtrArray *contexts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < findings->len; i++)
        g_ptr_array_add(contexts, i && on_same_line(findings->pdata[i - 1], findings->pdata[i])
                                      ? g_strdup(contexts->pdata[i - 1])
                                      : context_of(findings->pdata[i], sources));
    return contexts;
}
