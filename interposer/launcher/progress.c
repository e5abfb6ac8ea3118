#include "interposer/launcher/progress.h"

#include "interposer/launcher/source/names.h"
#include "report/escape.h"

#include <stdio.h>

enum { SHOWN_EVERY_MILLISECONDS = 10000 };

typedef struct {
    int process;
    char *name;
    ProgressRecord progress;
} Running;

struct Kernels {
    GArray *running;
};

static void clear_running(void *running) {
    g_free(((Running *)running)->name);
}

Kernels *kernels_new(void) {
    Kernels kernels = {g_array_new(false, false, sizeof(Running))};
    g_array_set_clear_func(kernels.running, clear_running);
    return g_memdup2(&kernels, sizeof kernels);
}

void kernels_free(Kernels *kernels) {
    g_array_unref(kernels->running);
    g_free(kernels);
}

static char *describe(const Running *running) {
    const ProgressRecord *progress = &running->progress;
    return g_strdup_printf(
        "kernel '%s' (process %d) had finished %" G_GUINT64_FORMAT " of its %" G_GUINT64_FORMAT " blocks in %.1f s",
        running->name, running->process, progress->done, progress->blocks, (double)progress->milliseconds / 1000);
}

/* Returns the time that it last gave. */
static guint64 forget(Kernels *kernels, const Running *kernel) {
    for (guint i = 0; i < kernels->running->len; i++) {
        const Running *known = &g_array_index(kernels->running, Running, i);
        guint64 milliseconds = known->progress.milliseconds;
        if (known->process == kernel->process && g_str_equal(known->name, kernel->name)) {
            g_array_remove_index(kernels->running, i);
            return milliseconds;
        }
    }
    return 0;
}

void kernels_take_progress(Kernels *kernels, int process, const ProgressRecord *progress, const char *symbol) {
    Running kernel = {process, name_for_reading(symbol), *progress};
    guint64 before = forget(kernels, &kernel);
    if (progress->done == progress->blocks) {
        g_free(kernel.name);
        return;
    }
    g_array_append_val(kernels->running, kernel);
    if (progress->milliseconds / SHOWN_EVERY_MILLISECONDS <= before / SHOWN_EVERY_MILLISECONDS)
        return;
    g_autofree char *text = describe(&kernel);
    g_autoptr(GString) line = g_string_new("cudaguard: still running: ");
    append_visible(line, text, -1);
    fprintf(stderr, "%s\n", line->str);
}

void kernels_name_running(const Kernels *kernels, Report *report) {
    for (guint i = 0; i < kernels->running->len; i++) {
        g_autofree char *text = describe(&g_array_index(kernels->running, Running, i));
        report_add_remark(report, "at the timeout, %s. Give it less work, or pass --skip-kernels", text);
    }
}
