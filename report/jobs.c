#include "report/jobs.h"

#include "report/escape.h"
#include "report/finding.h"
#include "report/json_fields.h"
#include "rules/rank.h"

#include <signal.h>
#include <stdlib.h>

enum { NAME_BYTES = 256, LISTED_RANGES = 50 };

typedef struct {
    char *name;
    int size;     /* 0 when unknown */
    GTree *ranks; /* a set */
} Job;

struct Jobs {
    GTree *jobs;     /* a set of Job */
    GTree *failures; /* Ending -> the set of ranks that met it, with -1 for a program that is no rank */
    Job *own;        /* that this process is a rank of, or NULL */
    int own_rank;
};

static int compare_ranks(const void *a, const void *b) {
    return THREE_WAY(GPOINTER_TO_INT(a), GPOINTER_TO_INT(b));
}

static int rank_at(GTreeNode *node) {
    return GPOINTER_TO_INT(g_tree_node_key(node));
}

static void add_rank(GTree *ranks, int rank) {
    g_tree_insert(ranks, GINT_TO_POINTER(rank), NULL);
}

static bool has_rank(GTree *ranks, int rank) {
    return g_tree_lookup_node(ranks, GINT_TO_POINTER(rank)) != NULL;
}

static int compare_jobs(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const Job *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : THREE_WAY(left->size, right->size);
}

static void free_job(void *data) {
    Job *job = data;
    g_free(job->name);
    g_tree_unref(job->ranks);
    g_free(job);
}

/* When one rank fails, its launcher ends the others. */
static bool is_consequence(const Ending *failure) {
    int signal = failure->status - EXIT_SIGNAL_BASE;
    return failure->timed_out || signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGHUP;
}

/* The likeliest cause first. */
static int compare_failures(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const Ending *left = a, *right = b;
    if (is_consequence(left) != is_consequence(right))
        return is_consequence(left) ? 1 : -1;
    return left->status != right->status ? THREE_WAY(right->status, left->status)
                                         : THREE_WAY(left->timed_out, right->timed_out);
}

Jobs *jobs_new(void) {
    Jobs jobs = {.jobs = g_tree_new_full(compare_jobs, NULL, free_job, NULL),
                 .failures = g_tree_new_full(compare_failures, NULL, g_free, (GDestroyNotify)g_tree_unref),
                 .own_rank = -1};
    return g_memdup2(&jobs, sizeof jobs);
}

void jobs_free(Jobs *jobs) {
    g_tree_unref(jobs->jobs);
    g_tree_unref(jobs->failures);
    g_free(jobs);
}

static Job *find_job(const Jobs *jobs, const char *name, int size) {
    return g_tree_lookup(jobs->jobs, &(Job){(char *)name, size, NULL});
}

static Job *get_job(Jobs *jobs, const char *name, int size) {
    Job *job = find_job(jobs, name, size);
    if (!job) {
        job = g_memdup2(&(Job){g_strdup(name), size, g_tree_new(compare_ranks)}, sizeof *job);
        g_tree_insert(jobs->jobs, job, job);
    }
    return job;
}

void jobs_add_own_rank(Jobs *jobs) {
    int size;
    if ((jobs->own_rank = rank_from_environment(&size)) < 0)
        return;
    char name[NAME_BYTES];
    rank_job_name(name, sizeof name);
    jobs->own = get_job(jobs, name, size);
    add_rank(jobs->own->ranks, jobs->own_rank);
}

void jobs_add_rank(Jobs *jobs, int rank, int size) {
    if (rank >= 0 && (rank < size || !size))
        add_rank((jobs->own && jobs->own->size == size ? jobs->own : get_job(jobs, "", size))->ranks, rank);
}

static void add_failure(Jobs *jobs, Ending failure, int rank) {
    if (!failure.status && !failure.timed_out)
        return;
    GTree *ranks = g_tree_lookup(jobs->failures, &failure);
    if (!ranks)
        g_tree_insert(jobs->failures, g_memdup2(&failure, sizeof failure), ranks = g_tree_new(compare_ranks));
    add_rank(ranks, rank);
}

void jobs_add_ending(Jobs *jobs, Ending ending) {
    add_failure(jobs, ending, jobs->own_rank);
}

Ending jobs_failure(const Jobs *jobs) {
    Ending worst = {0};
    for (GTreeNode *node = g_tree_node_first(jobs->failures); node; node = g_tree_node_next(node)) {
        const Ending *failure = g_tree_node_key(node);
        worst.status = worst.status ? worst.status : failure->status;
        worst.timed_out |= failure->timed_out;
    }
    return worst;
}

/* Ranks in rising order, as in "1, 4-6". */
typedef struct {
    GString *text;
    int ranges;
    int count;
    int unlisted;
} RankList;

static void list_range(RankList *list, int first, int last) {
    if (first > last)
        return;
    list->count += last - first + 1;
    if (list->ranges++ >= LISTED_RANGES)
        list->unlisted += last - first + 1;
    else
        g_string_append_printf(list->text, first == last ? "%s%d" : "%s%d-%d", list->text->len ? ", " : "", first,
                               last);
}

/* Frees the list's text. NULL for an empty list. */
static char *finish_list(RankList list) {
    if (list.unlisted)
        g_string_append_printf(list.text, " and %d more", list.unlisted);
    g_string_prepend(list.text, list.count == 1 ? "rank " : "ranks ");
    return g_string_free(list.text, !list.count);
}

static char *list_ranks(GTree *ranks) {
    RankList list = {.text = g_string_new(NULL)};
    int first = 0, last = -1;
    for (GTreeNode *node = g_tree_node_first(ranks); node; node = g_tree_node_next(node)) {
        if (rank_at(node) > last + 1) {
            list_range(&list, first, last);
            first = rank_at(node);
        }
        last = rank_at(node);
    }
    list_range(&list, first, last);
    return finish_list(list);
}

GPtrArray *jobs_describe_failures(const Jobs *jobs) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = g_tree_node_first(jobs->failures); node; node = g_tree_node_next(node)) {
        const Ending *failure = g_tree_node_key(node);
        g_autofree char *ranks = list_ranks(g_tree_node_value(node));
        if (ranks)
            g_ptr_array_add(sentences, failure->timed_out
                                           ? g_strdup_printf("%s ran into --timeout", ranks)
                                           : g_strdup_printf("%s ended with status %d", ranks, failure->status));
    }
    return sentences;
}

/* A rank that was not told the size belongs to the job of its name. */
static GTree *present_ranks(const Jobs *jobs, const Job *job) {
    GTree *present = g_tree_new(compare_ranks);
    const Job *parts[] = {job, find_job(jobs, job->name, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && parts[i]; i++)
        for (GTreeNode *node = g_tree_node_first(parts[i]->ranks); node; node = g_tree_node_next(node))
            if (rank_at(node) < job->size || !job->size)
                add_rank(present, rank_at(node));
    return present;
}

/* Without a size, only those below the highest rank can be missed. */
static RankList list_absent(const Jobs *jobs, const Job *job) {
    g_autoptr(GTree) present = present_ranks(jobs, job);
    RankList list = {.text = g_string_new(NULL)};
    int next = 0;
    for (GTreeNode *node = g_tree_node_first(present); node; node = g_tree_node_next(node)) {
        list_range(&list, next, rank_at(node) - 1);
        next = rank_at(node) + 1;
    }
    list_range(&list, next, job->size - 1);
    return list;
}

GPtrArray *jobs_describe_absent(const Jobs *jobs, const char *verb_for_one, const char *verb_for_many) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = g_tree_node_first(jobs->jobs); node; node = g_tree_node_next(node)) {
        const Job *job = g_tree_node_key(node);
        const Job *next = g_tree_node_next(node) ? g_tree_node_key(g_tree_node_next(node)) : NULL;
        if (job == jobs->own || (!job->size && next && g_str_equal(next->name, job->name)))
            continue;
        RankList list = list_absent(jobs, job);
        g_autofree char *ranks = finish_list(list);
        g_autofree char *size = job->size ? g_strdup_printf(" of %d", job->size) : g_strdup("");
        if (ranks)
            g_ptr_array_add(sentences, g_strconcat(ranks, size, *job->name ? " in job " : "", job->name, " ",
                                                   list.count == 1 ? verb_for_one : verb_for_many, NULL));
    }
    return sentences;
}

bool jobs_lack_size(const Jobs *jobs) {
    for (GTreeNode *node = g_tree_node_first(jobs->jobs); node; node = g_tree_node_next(node))
        if (((const Job *)g_tree_node_key(node))->size)
            return false;
    return g_tree_nnodes(jobs->jobs) > 0;
}

bool jobs_miss(const Jobs *jobs, const Jobs *other) {
    bool misses = false;
    for (GTreeNode *node = g_tree_node_first(other->jobs); node; node = g_tree_node_next(node)) {
        const Job *theirs = g_tree_node_key(node), *ours = find_job(jobs, theirs->name, theirs->size);
        if (!ours)
            continue;
        for (GTreeNode *rank = g_tree_node_first(theirs->ranks); rank; rank = g_tree_node_next(rank)) {
            if (has_rank(ours->ranks, rank_at(rank)))
                return false;
            misses = true;
        }
    }
    return misses;
}

GArray *jobs_list_ranks(const Jobs *jobs) {
    GArray *ranks = g_array_new(false, false, sizeof(int));
    for (GTreeNode *node = g_tree_node_first(jobs->jobs); node; node = g_tree_node_next(node)) {
        const Job *job = g_tree_node_key(node);
        for (GTreeNode *rank = g_tree_node_first(job->ranks); rank; rank = g_tree_node_next(rank))
            g_array_append_vals(ranks, &(int){rank_at(rank)}, 1);
    }
    return ranks;
}

Jobs *jobs_select(const Jobs *jobs, const GArray *ranks) {
    Jobs *part = jobs_new();
    g_tree_unref(part->failures);
    part->failures = g_tree_ref(jobs->failures);
    for (GTreeNode *node = g_tree_node_first(jobs->jobs); node; node = g_tree_node_next(node)) {
        const Job *job = g_tree_node_key(node);
        Job *copy = get_job(part, job->name, job->size);
        for (guint i = 0; i < ranks->len; i++)
            if (has_rank(job->ranks, g_array_index(ranks, int, i)))
                add_rank(copy->ranks, g_array_index(ranks, int, i));
    }
    return part;
}

void jobs_to_json(const Jobs *jobs, json_t *record) {
    g_autoptr(json_t) list = json_array(), failures = json_array();
    for (GTreeNode *node = g_tree_node_first(jobs->jobs); node; node = g_tree_node_next(node)) {
        const Job *job = g_tree_node_key(node);
        json_t *ranks = json_array();
        for (GTreeNode *rank = g_tree_node_first(job->ranks); rank; rank = g_tree_node_next(rank))
            json_array_append_new(ranks, json_integer(rank_at(rank)));
        json_array_append_new(list,
                              json_pack("{so si so}", "name", json_text(job->name), "size", job->size, "ranks", ranks));
    }
    for (GTreeNode *node = g_tree_node_first(jobs->failures); node; node = g_tree_node_next(node)) {
        const Ending *failure = g_tree_node_key(node);
        for (GTreeNode *rank = g_tree_node_first(g_tree_node_value(node)); rank; rank = g_tree_node_next(rank))
            json_array_append_new(failures, json_pack("{si si sb}", "rank", rank_at(rank), "status", failure->status,
                                                      "timed_out", failure->timed_out));
    }
    if (json_array_size(list))
        json_object_set(record, "jobs", list);
    if (json_array_size(failures))
        json_object_set(record, "failures", failures);
}

/* Release 0.1.0 told how a program had ended only in these words. */
static void add_failures_in_words(Jobs *jobs, const json_t *record) {
    static const char exited[] = "the program exited with status ", killed[] = "the program was ended by signal ";
    size_t i;
    const json_t *entry;
    json_array_foreach(json_object_get(record, "remarks"), i, entry) {
        const char *text = json_string_value(entry);
        if (g_str_has_prefix(text, exited))
            add_failure(jobs, (Ending){.status = (guint8)strtoul(text + strlen(exited), NULL, 10)}, -1);
        if (g_str_has_prefix(text, killed))
            add_failure(jobs, (Ending){.status = EXIT_SIGNAL_BASE | (guint8)strtoul(text + strlen(killed), NULL, 10)},
                        -1);
    }
    json_array_foreach(json_object_get(record, "gaps"), i, entry) {
        if (g_str_has_prefix(field_text(entry, "message"), "the rest of the run, which --timeout ended"))
            add_failure(jobs, (Ending){.timed_out = true}, -1);
    }
}

void jobs_merge_json(Jobs *jobs, const json_t *record) {
    size_t i, j;
    const json_t *entry, *rank;
    json_array_foreach(json_object_get(record, "jobs"), i, entry) {
        Job *job = get_job(jobs, field_text(entry, "name"), (int)field_number(entry, "size"));
        json_array_foreach(json_object_get(entry, "ranks"), j, rank) {
            add_rank(job->ranks, (int)json_integer_value(rank));
        }
    }
    json_array_foreach(json_object_get(record, "failures"), i, entry) {
        add_failure(jobs,
                    (Ending){(int)field_number(entry, "status"), json_is_true(json_object_get(entry, "timed_out"))},
                    (int)field_number(entry, "rank"));
    }
    if (!json_object_get(record, "failures"))
        add_failures_in_words(jobs, record);
}
