/* Runs jobs in forked workers, so that a crash, a hang or a runaway costs one job. A worker sees the memory of the
 * process as it was at the fork. The caller must have no other threads. */
#ifndef ANALYZER_PROJECT_WORKERS_POOL_H
#define ANALYZER_PROJECT_WORKERS_POOL_H

#include <glib.h>
#include <stdbool.h>

typedef enum { JOB_DONE, JOB_CRASHED, JOB_TOO_SLOW, JOB_TOO_LARGE, JOB_STALLED } JobEnd;

typedef struct {
    const char *activity; /* for the progress line: "parsing" */
    guint job_count;
    int worker_count;
    int cpu_seconds;     /* for one job */
    int stall_seconds;   /* for which a job may use no CPU time at all */
    bool reuses_workers; /* else each job gets a fresh process */
    void *context;
    /* In a worker. */
    GBytes *(*run)(void *context, guint job);
    /* In the caller's process, in no fixed order. Takes `result`, which is NULL unless the job is done. */
    void (*finish)(void *context, guint job, JobEnd end, GBytes *result);
} Pool;

/* Starts the jobs in order. Fails only if no process can be started. */
bool pool_run(const Pool *pool, GError **error);
/* "crashed", "took more than 30 s of CPU time" and so on. Interned. */
const char *pool_describe_end(JobEnd end, int cpu_seconds);

#endif
