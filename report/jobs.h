/* Which ranks of which parallel jobs a report answers for, and how its programs failed. A job is known by its size and,
 * where its launcher gives one, its name, so that a file left by an earlier job cannot stand in for an absent rank. */
#ifndef REPORT_JOBS_H
#define REPORT_JOBS_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct Jobs Jobs;

enum { EXIT_SIGNAL_BASE = 128 };

typedef struct {
    int status; /* the program's own, 128+N after signal N, or why it did not start */
    bool timed_out;
} Ending;

Jobs *jobs_new(void);
void jobs_free(Jobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jobs, jobs_free)

/* If this process is a rank, it answers for that rank, and leaves the rest of its job to the merge. */
void jobs_add_own_rank(Jobs *jobs);
/* A process that was observed. `rank` may be -1, and `size` 0 for unknown. */
void jobs_add_rank(Jobs *jobs, int rank, int size);
/* How this process's program ended; success is not recorded. */
void jobs_add_ending(Jobs *jobs, Ending ending);

/* The status that best explains the failures, and whether any was a timeout; zeros without one. */
Ending jobs_failure(const Jobs *jobs);
/* These return sentences. */
GPtrArray *jobs_describe_failures(const Jobs *jobs);
GPtrArray *jobs_describe_absent(const Jobs *jobs, const char *verb_for_one, const char *verb_for_many);
bool jobs_lack_size(const Jobs *jobs);
/* Whether `other` holds ranks that `jobs` misses, and none that it has. */
bool jobs_miss(const Jobs *jobs, const Jobs *other);

/* Of int. */
GArray *jobs_list_ranks(const Jobs *jobs);
/* A copy that answers for these ranks alone. */
Jobs *jobs_select(const Jobs *jobs, const GArray *ranks);

/* Adds the fields to a summary record, and takes in those of a sound one. */
void jobs_to_json(const Jobs *jobs, json_t *record);
void jobs_merge_json(Jobs *jobs, const json_t *record);

#endif
