#include "report/summary.h"

#include "report/escape.h"
#include "report/json_fields.h"

static void free_gap(void *data) {
    Gap *gap = data;
    g_free(gap->file);
    g_free(gap->message);
    g_free(gap);
}

char *gap_describe(const Gap *gap) {
    return g_strconcat("not checked: ", gap->file, *gap->file ? ": " : "", gap->message, NULL);
}

static void free_count(void *data) {
    Count *count = data;
    g_free(count->key);
    g_free(count->label);
    g_free(count);
}

void summary_init(Summary *summary) {
    *summary = (Summary){.gaps = g_ptr_array_new_with_free_func(free_gap),
                         .remarks = g_ptr_array_new_with_free_func(g_free),
                         .counts = g_ptr_array_new_with_free_func(free_count),
                         .jobs = jobs_new(),
                         .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void summary_clear(Summary *summary) {
    g_ptr_array_unref(summary->gaps);
    g_ptr_array_unref(summary->remarks);
    g_ptr_array_unref(summary->counts);
    jobs_free(summary->jobs);
    g_hash_table_unref(summary->index);
}

/* Takes the key and the item. Returns the item that has that key, whether it came now or earlier. */
static void *add_once(Summary *summary, GPtrArray *array, char *key, void *item, GDestroyNotify free_item) {
    void *earlier = g_hash_table_lookup(summary->index, key);
    if (earlier) {
        g_free(key);
        free_item(item);
        return earlier;
    }
    g_hash_table_insert(summary->index, key, item);
    g_ptr_array_add(array, item);
    return item;
}

static Gap *add_gap(Summary *summary, const char *file, const char *message) {
    Gap gap = {g_strdup(file ? file : ""), g_strdup(message), false};
    return add_once(summary, summary->gaps, g_strdup_printf("gap %zu %s%s", strlen(gap.file), gap.file, message),
                    g_memdup2(&gap, sizeof gap), free_gap);
}

void summary_add_gap(Summary *summary, const char *file, const char *message) {
    add_gap(summary, file, message);
}

void summary_add_remark(Summary *summary, const char *remark) {
    add_once(summary, summary->remarks, g_strconcat("remark ", remark, NULL), g_strdup(remark), g_free);
}

void summary_count(Summary *summary, const char *key, const char *label, guint64 amount) {
    Count fresh = {g_strdup(key), g_strdup(label), 0};
    Count *count = add_once(summary, summary->counts, g_strconcat("count ", key, NULL), g_memdup2(&fresh, sizeof fresh),
                            free_count);
    count->amount += amount;
}

static void name_absent_ranks(Summary *summary, const char *verb_for_one, const char *verb_for_many) {
    g_autoptr(GPtrArray) sentences = jobs_describe_absent(summary->jobs, verb_for_one, verb_for_many);
    for (guint i = 0; i < sentences->len; i++)
        add_gap(summary, NULL, sentences->pdata[i])->is_absent_ranks = true;
}

void summary_name_unseen_ranks(Summary *summary) {
    static const char verb[] =
        "ran on another host or outside this process tree. Start cudaguard in each rank, as in "
        "mpirun cudaguard --format json -o rank%r.json PROGRAM, and join the reports with --merge";
    if (!jobs_lack_size(summary->jobs))
        name_absent_ranks(summary, verb, verb);
}

void summary_describe_merged_jobs(Summary *summary) {
    name_absent_ranks(summary, "is not among the reports", "are not among the reports");
    if (jobs_lack_size(summary->jobs))
        summary_add_remark(summary, "the ranks were not told the size of their job, so the last ones may be absent");
    g_autoptr(GPtrArray) failures = jobs_describe_failures(summary->jobs);
    for (guint i = 0; i < failures->len; i++)
        summary_add_remark(summary, failures->pdata[i]);
}

static int compare_gaps(const void *a, const void *b) {
    const Gap *left = *(Gap *const *)a, *right = *(Gap *const *)b;
    int order = strcmp(left->file, right->file);
    return order ? order : strcmp(left->message, right->message);
}

static int compare_remarks(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_counts(const void *a, const void *b) {
    return strcmp((*(Count *const *)a)->key, (*(Count *const *)b)->key);
}

void summary_sort(Summary *summary) {
    g_ptr_array_sort(summary->gaps, compare_gaps);
    g_ptr_array_sort(summary->remarks, compare_remarks);
    g_ptr_array_sort(summary->counts, compare_counts);
}

void summary_to_json(const Summary *summary, json_t *record) {
    json_t *checked = json_object(), *labels = json_object(), *gaps = json_array(), *remarks = json_array();
    for (guint i = 0; i < summary->counts->len; i++) {
        const Count *count = summary->counts->pdata[i];
        json_object_set_new(checked, count->key, json_integer((json_int_t)count->amount));
        json_object_set_new(labels, count->key, json_text(count->label));
    }
    for (guint i = 0; i < summary->gaps->len; i++) {
        const Gap *gap = summary->gaps->pdata[i];
        json_array_append_new(gaps,
                              json_pack("{so so so*}", "file", json_text(gap->file), "message", json_text(gap->message),
                                        "absent_ranks", gap->is_absent_ranks ? json_true() : NULL));
    }
    for (guint i = 0; i < summary->remarks->len; i++)
        json_array_append_new(remarks, json_text(summary->remarks->pdata[i]));
    json_object_update_new(record,
                           json_pack("{sb sI sI so so so so}", "complete", summary->gaps->len == 0, "suppressed",
                                     (json_int_t)summary->suppressed, "baselined", (json_int_t)summary->baselined,
                                     "checked", checked, "labels", labels, "gaps", gaps, "remarks", remarks));
    jobs_to_json(summary->jobs, record);
}

/* What an earlier merge said of its failed ranks is said anew, of all of them. */
static void merge_remarks(Summary *summary, const json_t *record) {
    g_autoptr(Jobs) jobs = jobs_new();
    jobs_merge_json(jobs, record);
    g_autoptr(GPtrArray) outdated = jobs_describe_failures(jobs);
    size_t i;
    const json_t *remark;
    json_array_foreach(json_object_get(record, "remarks"), i, remark) {
        if (!g_ptr_array_find_with_equal_func(outdated, json_string_value(remark), g_str_equal, NULL))
            summary_add_remark(summary, json_string_value(remark));
    }
}

void summary_merge_json(Summary *summary, json_t *record) {
    const char *key;
    size_t i;
    json_t *entry;
    summary->suppressed += (guint64)field_number(record, "suppressed");
    summary->baselined += (guint64)field_number(record, "baselined");
    json_object_foreach(json_object_get(record, "checked"), key, entry) {
        const char *label = field_text(json_object_get(record, "labels"), key);
        summary_count(summary, key, label ? label : key, (guint64)json_integer_value(entry));
    }
    json_array_foreach(json_object_get(record, "gaps"), i, entry) {
        if (!json_is_true(json_object_get(entry, "absent_ranks")) || !json_array_size(json_object_get(record, "jobs")))
            summary_add_gap(summary, field_text(entry, "file"), field_text(entry, "message"));
    }
    merge_remarks(summary, record);
    jobs_merge_json(summary->jobs, record);
}
