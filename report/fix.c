#include "report/fix.h"

#include "report/diff.h"
#include "report/error.h"
#include "report/files.h"
#include "report/write.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARK_REPLACED = 1, MARK_WITHIN_REPLACED = 2, MARK_INSERTED = 4 };

typedef struct {
    char *path; /* with symbolic links resolved */
    const char *shown;
    const SourceFile *source;
    GArray *edits;       /* of Edit, by offset */
    GHashTable *planned; /* the set of those edits */
    guint8 *marks;       /* for each offset up to the file's size, what they do there */
} FileFix;

struct FixPlan {
    GPtrArray *files;  /* of FileFix, by path */
    GHashTable *fixed; /* a set of Finding */
    guint postponed;
};

bool edit_fits(const Edit *edit, const SourceFile *file) {
    return file && edit->offset <= file->size && edit->length <= file->size - edit->offset;
}

static const char *line_ending_at(const SourceFile *file, size_t offset) {
    int number = source_line_at(file, offset);
    SourceLine line = source_line(file, number);
    if (number > 1 && line.text + line.length == file->bytes + file->size)
        line = source_line(file, number - 1);
    const char *ending = line.text + line.length;
    return *ending != '\r' ? "\n" : ending[1] == '\n' ? "\r\n" : "\r";
}

void edit_append_text(GString *out, const Edit *edit, const SourceFile *file) {
    for (const char *at = edit->text; *at; at++) {
        if (*at == '\n' && (at == edit->text || at[-1] != '\r'))
            g_string_append(out, line_ending_at(file, edit->offset));
        else
            g_string_append_c(out, *at);
    }
}

static void free_file_fix(void *data) {
    FileFix *file = data;
    free(file->path);
    g_array_unref(file->edits);
    g_hash_table_unref(file->planned);
    g_free(file->marks);
    g_free(file);
}

static guint hash_edit(const void *data) {
    const Edit *edit = data;
    return (guint)(edit->offset * 31 + edit->length) ^ g_str_hash(edit->text);
}

static gboolean same_edit(const void *first, const void *second) {
    const Edit *a = first, *b = second;
    return a->offset == b->offset && a->length == b->length && g_str_equal(a->text, b->text);
}

/* NULL for a file that is gone. `by_inode` gives a file one entry, whatever its names. */
static FileFix *file_of(FixPlan *plan, const Edit *edit, Sources *sources, GHashTable *by_inode) {
    struct stat status;
    if (!edit->file || stat(edit->file, &status) != 0)
        return NULL;
    g_autofree char *inode = g_strdup_printf("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    FileFix *file = g_hash_table_lookup(by_inode, inode);
    char *path = file ? NULL : realpath(edit->file, NULL);
    if (!path)
        return file;
    file = g_new(FileFix, 1);
    const SourceFile *source = sources_get(sources, path);
    *file = (FileFix){.path = path,
                      .shown = path_shown(path),
                      .source = source,
                      .edits = g_array_new(false, false, sizeof(Edit)),
                      .planned = g_hash_table_new(hash_edit, same_edit),
                      .marks = source ? g_malloc0(source->size + 1) : NULL};
    g_ptr_array_add(plan->files, file);
    g_hash_table_insert(by_inode, g_steal_pointer(&inode), file);
    return file;
}

/* Edits that merely touch do not overlap. Two insertions at one point do, since their order would be a guess. */
static bool overlaps_planned(const FileFix *file, const Edit *edit) {
    const guint8 *marks = file->marks + edit->offset;
    if (!edit->length)
        return *marks & (MARK_INSERTED | MARK_WITHIN_REPLACED);
    for (size_t i = 0; i < edit->length; i++)
        if (marks[i] & (i ? MARK_REPLACED | MARK_INSERTED : MARK_REPLACED))
            return true;
    return false;
}

static void plan_edit(FileFix *file, Edit *edit) {
    guint8 *marks = file->marks + edit->offset;
    if (!edit->length)
        *marks |= MARK_INSERTED;
    for (size_t i = 0; i < edit->length; i++)
        marks[i] |= i ? MARK_REPLACED | MARK_WITHIN_REPLACED : MARK_REPLACED;
    g_array_append_vals(file->edits, edit, 1);
    g_hash_table_add(file->planned, edit);
}

static void plan_finding(FixPlan *plan, Finding *finding, Sources *sources, GHashTable *by_inode) {
    g_autoptr(GPtrArray) targets = g_ptr_array_new(); /* each edit's file; NULL for an edit that is planned already */
    for (guint i = 0; i < finding->edits->len; i++) {
        const Edit *edit = &g_array_index(finding->edits, Edit, i);
        FileFix *file = file_of(plan, edit, sources, by_inode);
        if (!file || !edit_fits(edit, file->source))
            return;
        bool repeated = g_hash_table_contains(file->planned, edit);
        if (!repeated && overlaps_planned(file, edit)) {
            plan->postponed++;
            return;
        }
        g_ptr_array_add(targets, repeated ? NULL : file);
    }
    for (guint i = 0; i < targets->len; i++)
        if (targets->pdata[i])
            plan_edit(targets->pdata[i], &g_array_index(finding->edits, Edit, i));
    if (targets->len)
        g_hash_table_add(plan->fixed, finding);
}

static int compare_edits(const void *a, const void *b) {
    const Edit *left = a, *right = b;
    return left->offset != right->offset ? THREE_WAY(left->offset, right->offset)
                                         : THREE_WAY(left->length, right->length);
}

static int compare_files(const void *a, const void *b) {
    return strcmp((*(FileFix *const *)a)->path, (*(FileFix *const *)b)->path);
}

FixPlan *fix_plan_new(const GPtrArray *findings, Sources *sources) {
    FixPlan *plan = g_new(FixPlan, 1);
    *plan = (FixPlan){.files = g_ptr_array_new_with_free_func(free_file_fix), .fixed = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) by_inode = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < findings->len; i++)
        plan_finding(plan, findings->pdata[i], sources, by_inode);
    for (guint i = plan->files->len; i-- > 0;) {
        FileFix *file = plan->files->pdata[i];
        g_array_sort(file->edits, compare_edits);
        if (!file->edits->len)
            g_ptr_array_remove_index_fast(plan->files, i);
    }
    g_ptr_array_sort(plan->files, compare_files);
    return plan;
}

void fix_plan_free(FixPlan *plan) {
    g_ptr_array_unref(plan->files);
    g_hash_table_unref(plan->fixed);
    g_free(plan);
}

/* `changes` may be NULL. */
static GString *edited_contents(const FileFix *file, GArray *changes) {
    GString *out = g_string_sized_new(file->source->size);
    size_t copied = 0;
    for (guint i = 0; i < file->edits->len; i++) {
        const Edit *edit = &g_array_index(file->edits, Edit, i);
        if (edit->offset > copied)
            g_string_append_len(out, file->source->bytes + copied, (gssize)(edit->offset - copied));
        size_t start = MAX(copied, edit->offset), written = out->len;
        edit_append_text(out, edit, file->source);
        copied = MAX(copied, edit->offset + edit->length);
        if (changes)
            g_array_append_vals(changes, &(Change){start, copied - start, out->len - written}, 1);
    }
    return g_string_append_len(out, file->source->bytes + copied, (gssize)(file->source->size - copied));
}

GString *fix_plan_diff(const FixPlan *plan) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < plan->files->len; i++) {
        const FileFix *file = plan->files->pdata[i];
        g_autoptr(GString) before = g_string_new_len(file->source->bytes, (gssize)file->source->size);
        g_autoptr(GArray) changes = g_array_new(false, false, sizeof(Change));
        g_autoptr(GString) after = edited_contents(file, changes);
        diff_append(out, file->shown, before, after, changes);
    }
    return out;
}

static bool may_rewrite(const FileFix *file, gint64 started, GError **error) {
    struct stat status;
    if (stat(file->path, &status) != 0 || access(file->path, W_OK) != 0)
        return REPORT_FAIL(error, "cannot fix '%s': %s; no file was changed", file->shown, g_strerror(errno));
    return !file_is_newer(&status, started) ||
           REPORT_FAIL(error, "'%s' was saved during the analysis; no file was changed", file->shown);
}

bool fix_plan_apply(const FixPlan *plan, gint64 started, GPtrArray *findings, Summary *summary, GError **error) {
    for (guint i = 0; i < plan->files->len; i++)
        if (!may_rewrite(plan->files->pdata[i], started, error))
            return false;
    for (guint i = 0; i < plan->files->len; i++) {
        const FileFix *file = plan->files->pdata[i];
        g_autoptr(GString) contents = edited_contents(file, NULL);
        if (!file_write(file->path, contents, error))
            return false;
    }
    guint kept = 0;
    for (guint i = 0; i < findings->len; i++)
        if (!g_hash_table_contains(plan->fixed, findings->pdata[i]))
            findings->pdata[kept++] = findings->pdata[i];
    g_ptr_array_set_size(findings, (gint)kept);
    summary_count(summary, "fixed", "findings fixed", g_hash_table_size(plan->fixed));
    if (plan->postponed)
        summary_add_remark(summary, "some fixes overlap others: run --fix again");
    if (plan->files->len && findings->len)
        summary_add_remark(summary, "line numbers are those before the fixes");
    return true;
}
