#include "interposer/launcher/trace.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/manager/output.h"
#include "report/write.h"

#include <errno.h>
#include <unistd.h>

struct Trace {
    const char *pattern;
    Targets *targets;
    GHashTable *files; /* path -> FILE, or NULL when it could not be opened */
    gint64 started_ns;
    GError *problem; /* the first */
    GString *line;
};

static void close_file(void *file) {
    if (file && file != stdout)
        (void)fclose(file);
}

static void check(Trace *trace, const char *path, bool succeeded) {
    if (!succeeded && !trace->problem)
        (void)REPORT_FAIL(&trace->problem, "cannot write '%s': %s", path, g_strerror(errno));
}

// NOLINTBEGIN(clang-analyzer-unix.Stream): the table closes its files
static FILE *get_file(Trace *trace, const char *path) {
    void *file;
    if (!g_hash_table_lookup_extended(trace->files, path, NULL, &file)) {
        GError **error = trace->problem ? NULL : &trace->problem;
        if (g_str_equal(path, "-"))
            file = stdout;
        else
            file = targets_claim(trace->targets, "--trace", path, error) ? file_open_log(path, error) : NULL;
        g_hash_table_insert(trace->files, g_strdup(path), file);
    }
    return file;
}

Trace *trace_open(const char *pattern, Targets *targets, GError **error) {
    g_autoptr(Trace) trace = g_new(Trace, 1);
    *trace = (Trace){.pattern = pattern,
                     .targets = targets,
                     .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_file),
                     .started_ns = g_get_real_time() * 1000,
                     .line = g_string_new(NULL)};
    g_autofree char *path = output_expand(pattern, getpid(), -1);
    if (g_str_equal(path, pattern))
        get_file(trace, path);
    else
        targets_claim(targets, "--trace", path, &trace->problem);
    return trace_finish(trace, error) ? g_steal_pointer(&trace) : NULL;
}

void trace_free(Trace *trace) {
    g_hash_table_unref(trace->files);
    g_clear_error(&trace->problem);
    g_string_free(trace->line, true);
    g_free(trace);
}

void trace_write(Trace *trace, const TimelineCall *call, int rank, const char *status, Place place) {
    GString *line = trace->line;
    g_string_printf(line, "%11.6f %d/%d device %d ", (double)((gint64)call->time_ns - trace->started_ns) / 1e9,
                    call->process, call->thread, call->device);
    append_visible(line, call->call, -1);
    g_string_append(line, *status ? " = " : "");
    append_visible(line, status, -1);
    if (place.line) {
        g_string_append(line, " at ");
        append_visible(line, path_shown(place.file), -1);
        g_string_append_printf(line, ":%d", place.line);
    }
    g_autofree char *path = output_expand(trace->pattern, call->process, rank);
    FILE *file = get_file(trace, path);
    check(trace, path, file && fprintf(file, "%s\n", line->str) >= 0);
}
// NOLINTEND(clang-analyzer-unix.Stream)

static void flush_file(void *path, void *file, void *trace) {
    check(trace, path, file && fflush(file) == 0);
}

void trace_flush(Trace *trace) {
    g_hash_table_foreach(trace->files, flush_file, trace);
}

bool trace_finish(Trace *trace, GError **error) {
    trace_flush(trace);
    return !trace->problem || REPORT_FAIL(error, "%s", trace->problem->message);
}
