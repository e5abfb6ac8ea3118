/* A shard's report holds, besides its findings:
 *
 *     {"type":"shard", "schema":1, "index":I, "count":N, "build":..., "root":..., "units":N, "notices":[...]}
 *     {"type":"unit", "path":..., "tentative":false, "variant":..., "trial":false,
 *      "ir":BASE64 and "digest":..., or "failure":...}
 *
 * Paths and texts are escaped as in C, since JSON cannot hold every file name. Paths below the root (the shard's
 * working directory) move to the working directory of the merge. */
#include "analyzer/project/shard.h"

#include "analyzer/identity/identity.h"
#include "analyzer/project/files/paths.h"
#include "analyzer/project/units/summary.h"
#include "analyzer/project/units/unit.h"
#include "report/error.h"
#include "report/manager/merge.h"
#include "report/stored.h"

#include <string.h>

enum { SHARD_SCHEMA = 1 };

typedef struct {
    GPtrArray *units;
    GArray *notices;
    bool has_notices;
    const char *root; /* of the shard being read; NULL until its shard record */
    int units_due;    /* from that shard */
} Merge;

/* Neighbours by path stay together, so that most programs lie whole in one shard. */
void shard_select(Project *project, const Options *options) {
    guint64 total = project->sources->len;
    guint first = total * (options->shard - 1) / options->shard_count;
    guint end = total * options->shard / options->shard_count;
    g_ptr_array_set_size(project->sources, (int)end);
    g_ptr_array_remove_range(project->sources, 0, first);
}

static json_t *encode_text(const char *text) {
    g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
    return escaped ? json_string(escaped) : json_null();
}

static const char *decode_text(const json_t *record, const char *field) {
    const char *escaped = json_string_value(json_object_get(record, field));
    if (!escaped)
        return NULL;
    size_t length = strlen(escaped), backslashes = 0;
    while (backslashes < length && escaped[length - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 ? NULL : intern_take(g_strcompress(escaped));
}

static json_t *encode_unit(const Unit *unit) {
    json_t *record = json_pack("{sssosbsosb}", "type", "unit", "path", encode_text(unit->path), "tentative",
                               unit->is_tentative, "variant", encode_text(unit->variant), "trial", unit->is_trial);
    g_autofree char *ir =
        unit->bytes ? g_base64_encode(g_bytes_get_data(unit->bytes, NULL), g_bytes_get_size(unit->bytes)) : NULL;
    json_object_set_new(record, ir ? "ir" : "failure", ir ? json_string(ir) : encode_text(unit->failure));
    if (ir)
        json_object_set_new(record, "digest", json_string(unit->digest));
    return record;
}

void shard_export(Report *report, const Project *project, const Options *options, const GPtrArray *units) {
    json_t *notices = json_array();
    for (guint i = 0; i < project->notices->len; i++) {
        Notice notice = g_array_index(project->notices, Notice, i);
        json_array_append_new(notices, json_pack("{sososb}", "path", encode_text(notice.file), "text",
                                                 encode_text(notice.text), "gap", notice.is_gap));
    }
    report_add_record(report,
                      json_pack("{sssisisisssosiso}", "type", "shard", "schema", SHARD_SCHEMA, "index", options->shard,
                                "count", options->shard_count, "build", frontend_identity, "root",
                                encode_text(path_resolve(NULL, ".")), "units", (int)units->len, "notices", notices));
    for (guint i = 0; i < units->len; i++)
        report_add_record(report, encode_unit(units->pdata[i]));
    report_add_remark(report,
                      "shard %d of %d: findings across shards need --merge on the shards' --format json reports",
                      options->shard, options->shard_count);
}

static const char *decode_path(const Merge *merge, const json_t *record) {
    const char *path = decode_text(record, "path");
    if (!path || !path_is_within(path, merge->root))
        return path;
    g_autofree char *relative = g_strconcat("./", path + strlen(merge->root), NULL);
    return path_resolve(NULL, relative);
}

/* The IR changes with the build. */
static bool can_read(const json_t *record) {
    return json_integer_value(json_object_get(record, "schema")) == SHARD_SCHEMA &&
           g_strcmp0(json_string_value(json_object_get(record, "build")), frontend_identity) == 0 &&
           json_object_get(record, "units");
}

static bool read_shard(Merge *merge, json_t *record, GError **error) {
    json_t *notices;
    if (json_unpack(record, "{siso}", "units", &merge->units_due, "notices", &notices) != 0 ||
        !json_is_array(notices) || !(merge->root = decode_text(record, "root")) || !g_path_is_absolute(merge->root))
        return REPORT_FAIL(error, "its shard record is damaged");
    for (size_t i = 0; i < json_array_size(notices); i++) {
        const json_t *notice = json_array_get(notices, i), *is_gap = json_object_get(notice, "gap");
        if (!decode_text(notice, "text") || !json_is_boolean(is_gap))
            return REPORT_FAIL(error, "its shard record is damaged");
        if (!merge->has_notices) /* they are the same in every shard */
            notice_add(merge->notices, json_is_true(is_gap), decode_path(merge, notice), "%s",
                       decode_text(notice, "text"));
    }
    merge->has_notices = true;
    return true;
}

static bool read_unit(Merge *merge, const json_t *record, GError **error) {
    merge->units_due--;
    const char *path = merge->root ? decode_path(merge, record) : NULL;
    const char *ir = json_string_value(json_object_get(record, "ir"));
    const char *failure = decode_text(record, "failure");
    if (!path || (!ir && !failure) || !json_is_boolean(json_object_get(record, "tentative")))
        return REPORT_FAIL(error, "a unit record is damaged");
    Unit *unit = units_add(merge->units, path);
    unit->is_tentative = json_is_true(json_object_get(record, "tentative"));
    unit->variant = decode_text(record, "variant");
    unit->is_trial = json_is_true(json_object_get(record, "trial"));
    unit->failure = failure;
    if (!ir)
        return true;
    size_t size;
    guchar *bytes = g_base64_decode(ir, &size);
    unit_set_bytes(unit, g_bytes_new_take(bytes, size));
    if (g_strcmp0(unit->digest, json_string_value(json_object_get(record, "digest"))) == 0)
        unit_load(unit);
    if (!unit->ir)
        return REPORT_FAIL(error, "the IR of %s is damaged", path_shown(path));
    if (merge->root != path_resolve(NULL, "."))
        unit_relocate(unit, merge->root, path_resolve(NULL, "."));
    return true;
}

static bool end_shard(const Merge *merge, GError **error) {
    return !merge->units_due || REPORT_FAIL(error, "it is damaged: a shard does not hold the files that it counts");
}

static bool read_records(void *context, const json_t *records, GError **error) {
    Merge *merge = context;
    merge->root = NULL;
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (record_is(record, "shard") && !(end_shard(merge, error) && read_shard(merge, record, error)))
            return false;
        if (record_is(record, "unit") && !read_unit(merge, record, error))
            return false;
    }
    return end_shard(merge, error);
}

bool shard_merge(char *const *paths, Report *report, GPtrArray *units, GArray *notices, GError **error) {
    Merge merge = {.units = units, .notices = notices};
    if (!report_merge(report, paths, &(ShardReader){can_read, read_records, &merge}, error))
        return false;
    units_sort(units);
    return true;
}
