#include "report/manager/merge.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/json_fields.h"
#include "report/stored.h"
#include "report/write.h"

enum { NAMED_SHARDS = 20 };

typedef struct {
    Report *report;
    const ShardReader *reader;
    GHashTable *shards; /* the set of the indexes seen */
    int shard_count;
    json_t *shard_records; /* all that the reader got */
    bool has_other_reports;
} Merge;

static GPtrArray *shards_of(const StoredReport *stored) {
    GPtrArray *shards = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(stored->records); i++)
        if (record_is(json_array_get(stored->records, i), "shard"))
            g_ptr_array_add(shards, json_array_get(stored->records, i));
    return shards;
}

static bool count_shard(Merge *merge, const json_t *record, GError **error) {
    int index = (int)field_number(record, "index"), count = (int)field_number(record, "count");
    if (index < 1 || index > count)
        return REPORT_FAIL(error, "its shard record is damaged");
    if (merge->shard_count && count != merge->shard_count)
        return REPORT_FAIL(error, "it is one of %d shards, but an earlier report is one of %d", count,
                           merge->shard_count);
    merge->shard_count = count;
    return g_hash_table_add(merge->shards, GINT_TO_POINTER(index)) ||
           REPORT_FAIL(error, "shard %d/%d was given twice", index, count);
}

static void add_as_written(Merge *merge, const char *path, StoredReport *stored) {
    for (guint i = 0; i < stored->findings->len; i++)
        report_add(merge->report, g_steal_pointer(&stored->findings->pdata[i]));
    summary_merge_json(report_summary(merge->report), stored->summary);
    if (!json_is_true(json_object_get(stored->summary, "complete")) &&
        !json_array_size(json_object_get(stored->summary, "gaps")))
        report_add_gap(merge->report, path, "the run behind this report was incomplete");
    merge->has_other_reports = true;
}

static bool merge_stored(Merge *merge, const char *path, StoredReport *stored, GError **error) {
    g_autoptr(GPtrArray) shards = shards_of(stored);
    bool is_readable = merge->reader && shards->len;
    for (guint i = 0; i < shards->len; i++) {
        if (!count_shard(merge, shards->pdata[i], error))
            return false;
        is_readable = is_readable && merge->reader->can_read(shards->pdata[i]);
    }
    if (is_readable) {
        json_array_extend(merge->shard_records, stored->records);
        return merge->reader->read(merge->reader->context, stored->records, error);
    }
    if (!shards->len && json_array_size(stored->records) && record_is(json_array_get(stored->records, 0), "unit"))
        return REPORT_FAIL(error, "it is damaged: it has a shard's code, but no shard record");
    if (shards->len && merge->shard_count > 1)
        report_add_gap(merge->report, path,
                       "bugs that span this shard and others: merge with the build of cudalint that wrote it");
    add_as_written(merge, path, stored);
    return true;
}

static bool merge_file(Merge *merge, const char *path, GError **error) {
    g_autoptr(GPtrArray) reports = stored_reports_read(path, error);
    for (guint i = 0; reports && i < reports->len; i++) {
        if (!merge_stored(merge, path, reports->pdata[i], error)) {
            g_prefix_error(error, "cannot merge '%s': ", path);
            return false;
        }
    }
    return reports != NULL;
}

static void name_absent_shards(const Merge *merge) {
    int absent = merge->shard_count - (int)g_hash_table_size(merge->shards), named = 0;
    for (int index = 1; named < MIN(absent, NAMED_SHARDS); index++) {
        if (!g_hash_table_contains(merge->shards, GINT_TO_POINTER(index))) {
            report_add_gap(merge->report, NULL, "shard %d/%d is not among the reports", index, merge->shard_count);
            named++;
        }
    }
    if (absent > named)
        report_add_gap(merge->report, NULL, "%d more shards are not among the reports", absent - named);
    /* With their code, the result stands for its shards in a later merge, which passes over its findings. */
    for (size_t i = 0; absent && !merge->has_other_reports && i < json_array_size(merge->shard_records); i++)
        report_add_record(merge->report, json_incref(json_array_get(merge->shard_records, i)));
}

static bool misses(const Merge *merge, const StoredReport *stored) {
    g_autoptr(Jobs) jobs = jobs_new();
    jobs_merge_json(jobs, stored->summary);
    g_autoptr(GPtrArray) shards = shards_of(stored);
    bool misses_shards = shards->len > 0;
    for (guint i = 0; i < shards->len; i++)
        misses_shards &=
            (int)field_number(shards->pdata[i], "count") == merge->shard_count &&
            !g_hash_table_contains(merge->shards, GINT_TO_POINTER((int)field_number(shards->pdata[i], "index")));
    return misses_shards || jobs_miss(report_summary(merge->report)->jobs, jobs);
}

/* As in `--merge -o rank*.json`, where the first report is taken for the output. */
static bool spare_absent_part(const Merge *merge, const char *option, const char *path, GError **error) {
    g_auto(Destination) destination = {0};
    if (!path || !destination_find(&destination, path, NULL) || destination.kind != DESTINATION_FILE)
        return true;
    g_autoptr(GPtrArray) reports = stored_reports_read(path, NULL);
    return !reports || !misses(merge, reports->pdata[0]) ||
           REPORT_FAIL(error,
                       "%s would overwrite '%s', which is a report that this merge lacks. Is the option's file name "
                       "missing?",
                       option, path);
}

bool report_merge(Report *report, char *const *paths, const ShardReader *reader, GError **error) {
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
    g_autoptr(json_t) shard_records = json_array();
    Merge merge = {.report = report, .reader = reader, .shards = shards, .shard_records = shard_records};
    for (; *paths; paths++)
        if (!merge_file(&merge, *paths, error))
            return false;
    name_absent_shards(&merge);
    summary_describe_merged_jobs(report_summary(report));
    return spare_absent_part(&merge, "-o", report_output_path(report), error) &&
           spare_absent_part(&merge, BASELINE_OPTION, report_written_baseline(report), error);
}
