/* A manifest is a row of NUL-terminated records:
 *
 *     F<stamp> <digest> <path>    a file that was read
 *     O<stamp> - <path>           a file that was written
 *     M- - /<name>                a header that was not found
 *     S<number>                   the seal
 *
 * A stamp (size, inode and times) that still matches spares reading the file. The seal sums up, for every record and
 * every search folder, which endings of the record's path exist in that folder: a header that appears anywhere on the
 * search path under a name that was used changes it. Most records recur in every unit, so verdicts are remembered. */
#include "analyzer/project/workers/inputs.h"

#include "analyzer/project/files/paths.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_NAME_PARTS = 6, COARSEST_TIMESTAMP_SECONDS = 2 };

typedef struct {
    char *path;
    bool is_untouched;
    bool has_same_content;
    GHashTable *shadows; /* search folder to its share of the seal */
} Verdict;

static GHashTable *verdicts; /* by record */
static GHashTable *listings; /* search folder to the set of names in it */

static void free_verdict(void *data) {
    Verdict *verdict = data;
    g_free(verdict->path);
    g_hash_table_unref(verdict->shadows);
    g_free(verdict);
}

void inputs_forget(void) {
    g_clear_pointer(&verdicts, g_hash_table_unref);
    g_clear_pointer(&listings, g_hash_table_unref);
}

struct timespec inputs_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* the clock of file times */
    return now;
}

static char *format_stamp(const struct stat *s) {
    return g_strdup_printf("%lx.%lx.%lx.%lx.%lx.%lx", (long)s->st_size, (long)s->st_ino, (long)s->st_mtim.tv_sec,
                           s->st_mtim.tv_nsec, (long)s->st_ctim.tv_sec, s->st_ctim.tv_nsec);
}

static char *digest_file(const char *path) {
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        return NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)contents, size);
}

static void add_record(GString *manifest, char kind, const char *stamp, const char *digest, const char *path) {
    g_string_append_printf(manifest, "%c%s %s %s", kind, stamp, digest, path);
    g_string_append_c(manifest, '\0');
}

static bool add_file(GString *manifest, const char *path, struct timespec start) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    g_autofree char *digest = digest_file(path);
    if (!digest || stat(path, &status) != 0)
        return false;
    struct timespec change = status.st_ctim;
    if (change.tv_sec > start.tv_sec || (change.tv_sec == start.tv_sec && change.tv_nsec >= start.tv_nsec))
        return false;
    /* Where file times count whole seconds, a fresh file could change again and keep its stamp. */
    if (change.tv_nsec == 0 && start.tv_sec - change.tv_sec <= COARSEST_TIMESTAMP_SECONDS)
        return false;
    g_autofree char *stamp = format_stamp(&status);
    add_record(manifest, 'F', stamp, digest, path);
    return true;
}

bool inputs_add_files(GString *manifest, const GPtrArray *paths, struct timespec start) {
    for (guint i = 0; i < paths->len; i++)
        if (!add_file(manifest, paths->pdata[i], start))
            return false;
    return true;
}

bool inputs_add_output(GString *manifest, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    g_autofree char *stamp = format_stamp(&status);
    add_record(manifest, 'O', stamp, "-", path);
    return true;
}

void inputs_add_missing(GString *manifest, const char *name) {
    g_autofree char *path = g_strconcat("/", name, NULL);
    add_record(manifest, 'M', "-", "-", path);
}

void inputs_add_manifest(GString *manifest, GBytes *other) {
    size_t size;
    const char *records = g_bytes_get_data(other, &size);
    for (const char *record = records; record < records + size; record += strlen(record) + 1)
        if (record[0] == 'F')
            g_string_append_len(manifest, record, (gssize)strlen(record) + 1);
}

static Verdict *judge(const char *record) {
    g_auto(GStrv) fields = g_strsplit(record + (record[0] != '\0'), " ", 3);
    bool is_whole = g_strv_length(fields) == 3;
    Verdict *verdict = g_new(Verdict, 1);
    *verdict = (Verdict){g_strdup(is_whole ? fields[2] : ""), false, false, g_hash_table_new(NULL, NULL)};
    struct stat status;
    if (is_whole && record[0] == 'M') {
        verdict->is_untouched = verdict->has_same_content = true;
    } else if (is_whole && stat(verdict->path, &status) == 0 && S_ISREG(status.st_mode)) {
        g_autofree char *stamp = format_stamp(&status);
        verdict->is_untouched = strcmp(stamp, fields[0]) == 0;
        g_autofree char *digest = verdict->is_untouched || record[0] != 'F' ? NULL : digest_file(verdict->path);
        verdict->has_same_content = verdict->is_untouched || g_strcmp0(digest, fields[1]) == 0;
    }
    return verdict;
}

static Verdict *verdict_for(const char *record) {
    if (!verdicts)
        verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_verdict);
    Verdict *verdict = g_hash_table_lookup(verdicts, record);
    if (!verdict)
        g_hash_table_insert(verdicts, g_strdup(record), verdict = judge(record));
    return verdict;
}

static bool folder_may_hold(const char *folder, const char *name) {
    if (!listings)
        listings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    GHashTable *listing = g_hash_table_lookup(listings, folder);
    if (!listing) {
        listing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GPtrArray) names = folder_list(folder);
        for (guint i = 0; names && i < names->len; i++)
            g_hash_table_add(listing, g_steal_pointer(&names->pdata[i]));
        g_hash_table_insert(listings, (void *)folder, listing);
    }
    g_autofree char *first = g_strndup(name, strcspn(name, "/"));
    return g_hash_table_contains(listing, first);
}

static guint sum_endings(const char *path, const char *folder) {
    guint sum = 0;
    int parts = 0;
    for (size_t i = strlen(path); i-- > 0 && parts < MAX_NAME_PARTS;) {
        if (path[i] != '/')
            continue;
        parts++;
        if (folder_may_hold(folder, path + i + 1) && folder_has(folder, path + i + 1))
            sum += g_str_hash(path + i) * (g_str_hash(folder) | 1);
    }
    return sum;
}

static guint sum_shadows(Verdict *verdict, const GPtrArray *folders) {
    guint sum = 0;
    for (guint i = 0; i < folders->len; i++) {
        void *share;
        if (!g_hash_table_lookup_extended(verdict->shadows, folders->pdata[i], NULL, &share)) {
            share = GUINT_TO_POINTER(sum_endings(verdict->path, folders->pdata[i]));
            g_hash_table_insert(verdict->shadows, folders->pdata[i], share);
        }
        sum += GPOINTER_TO_UINT(share);
    }
    return sum;
}

void inputs_seal(GString *manifest, const GPtrArray *folders) {
    guint sum = 0;
    for (const char *record = manifest->str; record < manifest->str + manifest->len; record += strlen(record) + 1)
        sum += sum_shadows(verdict_for(record), folders);
    g_string_append_printf(manifest, "S%u", sum);
    g_string_append_c(manifest, '\0');
}

bool inputs_are_current(GBytes *manifest, const GPtrArray *folders, InputsTest test) {
    size_t size;
    const char *records = g_bytes_get_data(manifest, &size);
    if (size == 0 || records[size - 1] != '\0')
        return false;
    guint sum = 0;
    for (const char *record = records; record < records + size; record += strlen(record) + 1) {
        if (record[0] == 'S')
            return record + strlen(record) + 1 == records + size && g_ascii_strtoull(record + 1, NULL, 10) == sum;
        Verdict *verdict = verdict_for(record);
        if (!(test == INPUTS_UNTOUCHED ? verdict->is_untouched : verdict->has_same_content))
            return false;
        sum += sum_shadows(verdict, folders);
    }
    return false;
}
