#include "report/manager/output.h"

#include "report/write.h"
#include "rules/rank.h"

#include <stdlib.h>
#include <unistd.h>

struct Output {
    FILE *stream; /* NULL when the report goes to files */
    char *path;
    Targets *targets;
    GHashTable *paths; /* when `path` is a pattern, each of its expansions -> Part; otherwise NULL */
    GHashTable *homes; /* rank -> the Part that answers for it */
};

/* What one of several files holds. */
typedef struct {
    GPtrArray *findings;
    GArray *ranks; /* of int */
} Part;

static void free_part(void *data) {
    Part *part = data;
    g_ptr_array_unref(part->findings);
    g_array_unref(part->ranks);
    g_free(part);
}

Output *output_new(Tool tool, const char *path, Targets *targets) {
    Output *output = g_new0(Output, 1);
    output->targets = targets;
    output->homes = g_hash_table_new(NULL, NULL);
    if (!path || g_str_equal(path, "-"))
        output->stream = path || tool == TOOL_LINT ? stdout : stderr;
    else
        output->path = g_strdup(path);
    if (tool == TOOL_GUARD && path && (strstr(path, "%p") || strstr(path, "%r")))
        output->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_part);
    return output;
}

void output_free(Output *output) {
    g_clear_pointer(&output->paths, g_hash_table_unref);
    g_hash_table_unref(output->homes);
    g_free(output->path);
    g_free(output);
}

/* The rank that an MPI launcher or torchrun gave this very process; 0 outside one. */
static int own_rank(void) {
    int rank = rank_from_environment(&(int){0});
    return MAX(rank, 0);
}

char *output_expand(const char *pattern, int process, int rank) {
    GString *path = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && (at[1] == 'p' || at[1] == 'r'))
            g_string_append_printf(path, "%d", *++at == 'p' ? process : rank >= 0 ? rank : own_rank());
        else
            g_string_append_c(path, *at);
    }
    return g_string_free(path, false);
}

bool output_check(const Output *output, GError **error) {
    g_autofree char *path = output->paths ? output_expand(output->path, getpid(), -1) : g_strdup(output->path);
    return output->stream || targets_claim(output->targets, "-o", path, error);
}

/* Takes the path. */
static Part *get_part(Output *output, char *path) {
    Part *part = g_hash_table_lookup(output->paths, path);
    if (part) {
        g_free(path);
        return part;
    }
    part = g_memdup2(&(Part){g_ptr_array_new(), g_array_new(false, false, sizeof(int))}, sizeof *part);
    g_hash_table_insert(output->paths, path, part);
    return part;
}

void output_add_process(Output *output, int process, int rank) {
    if (output->paths)
        g_hash_table_insert(output->homes, GINT_TO_POINTER(rank),
                            get_part(output, output_expand(output->path, process, rank)));
}

char *output_path_for(const Output *output, const Finding *finding) {
    if (!output->paths)
        return NULL;
    const RunContext *run = finding->run;
    return output_expand(output->path, run ? run->process : getpid(), run ? run->rank : -1);
}

static bool put(const Output *output, const char *path, const GString *contents, GError **error) {
    if (!output->stream)
        return targets_claim(output->targets, "-o", path, error) && file_write(path, contents, error);
    return stream_write(output->stream, output->stream == stdout ? "standard output" : "standard error", contents,
                        error);
}

static bool goes_to_standard_error(const Output *output) {
    return output->stream ? output->stream == stderr : file_is_open_as(output->path, STDERR_FILENO);
}

static bool write_results(const Output *output, const char *path, Results results, const SharedOptions *options,
                          GError **error) {
    g_autoptr(GString) contents = g_string_new(NULL);
    results.color = options->format == format_text && shared_options_want_color(options, output->stream);
    g_autoptr(GString) caveat = results.caveat = g_string_new(NULL);
    options->format(contents, &results);
    if (caveat->len && !goes_to_standard_error(output))
        (void)fprintf(stderr, "%s: %s\n", tool_name(results.tool), caveat->str);
    return put(output, path, contents, error);
}

static void deal_ranks(const Output *output, const Jobs *jobs, Part *fallback) {
    g_autoptr(GArray) ranks = jobs_list_ranks(jobs);
    for (guint i = 0; i < ranks->len; i++) {
        int rank = g_array_index(ranks, int, i);
        Part *home = g_hash_table_lookup(output->homes, GINT_TO_POINTER(rank));
        g_array_append_val((home ? home : fallback)->ranks, rank);
    }
}

/* Each file says what went unchecked. Only the first has the run's counts, and only one has each rank, so that merging
 * them adds up. One file that cannot be written does not hold back the others. */
static bool write_each(Output *output, const Results *results, const SharedOptions *options, GError **error) {
    for (guint i = 0; i < results->findings->len; i++) {
        Finding *finding = results->findings->pdata[i];
        g_ptr_array_add(get_part(output, output_path_for(output, finding))->findings, finding);
    }
    if (g_hash_table_size(output->paths) == 0)
        output_add_process(output, getpid(), -1);
    g_autoptr(GPtrArray) no_counts = g_ptr_array_new();
    Summary uncounted = {.gaps = results->summary->gaps, .remarks = results->summary->remarks, .counts = no_counts};
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(output->paths), (GCompareFunc)strcmp);
    deal_ranks(output, results->summary->jobs, g_hash_table_lookup(output->paths, paths->data));
    bool is_written = true;
    for (const GList *path = paths; path; path = path->next) {
        const Part *part = g_hash_table_lookup(output->paths, path->data);
        g_autoptr(Jobs) jobs = jobs_select(results->summary->jobs, part->ranks);
        Summary summary = path == paths ? *results->summary : uncounted;
        summary.jobs = jobs;
        Results own = *results;
        own.findings = part->findings;
        own.summary = &summary;
        is_written &= write_results(output, path->data, own, options, is_written ? error : NULL);
    }
    return is_written;
}

/* This comes on top of a report or an error, so a failure to write it is none. */
static void tell(Format *format, Results results, const SharedOptions *options) {
    g_autoptr(GString) text = g_string_new(NULL);
    results.color = shared_options_want_color(options, stderr);
    format(text, &results);
    stream_write(stderr, "standard error", text, NULL);
}

bool output_write(Output *output, const Results *results, const SharedOptions *options, GError **error) {
    bool is_written = output->paths ? write_each(output, results, options, error)
                                    : write_results(output, output->path, *results, options, error);
    if (output->stream || goes_to_standard_error(output))
        return is_written;
    /* A job's log should say why it failed, even though the report is in a file. */
    bool has_news = results->findings->len > results_count(results, SEVERITY_NOTE) || results->summary->gaps->len;
    if (is_written && has_news)
        tell(text_append_summary, *results, options);
    else if (has_news && results->tool == TOOL_GUARD) /* the run may be too long or too rare to repeat */
        tell(format_text, *results, options);
    return is_written;
}

bool output_write_instead(Output *output, const GString *contents, const Results *results, const SharedOptions *options,
                          GError **error) {
    if (!put(output, output->path, contents, error))
        return false;
    tell(text_append_summary, *results, options);
    return true;
}
