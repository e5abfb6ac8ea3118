/* Gathers what the processes send while they run, and at the end hands it to the report. */
#ifndef INTERPOSER_LAUNCHER_COLLECTOR_H
#define INTERPOSER_LAUNCHER_COLLECTOR_H

#include "interposer/launcher/folder.h"
#include "interposer/launcher/trace.h"

typedef struct Collector Collector;

/* A thread inside a CUDA call. */
typedef struct {
    int process;
    int thread;
    const char *function;
} Whereabouts;

/* `trace` may be NULL. */
Collector *collector_new(const Folder *folder, Report *report, Trace *trace, const char *program);
void collector_free(Collector *collector);
/* Takes in some of what has been sent, and returns whether there may be more. */
bool collector_poll(Collector *collector);
/* Finds a thread that was said to deadlock and has not moved for `microseconds`. Each is found once. */
bool collector_find_deadlock(Collector *collector, gint64 microseconds, Whereabouts *stuck);
/* Of Whereabouts, for every process that has sent anything, alive or not. */
GArray *collector_whereabouts(const Collector *collector);
/* At a timeout. */
void collector_name_running_kernels(Collector *collector);
/* When the run is over. Returns how many CUDA calls it made. */
guint64 collector_finish(Collector *collector);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

#endif
