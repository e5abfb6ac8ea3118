/* What a run checked and what it did not. Everything is kept once and shown sorted, so that neither the order in which
 * workers finish nor merging changes the result. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/jobs.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The version of the JSON report. */
enum { REPORT_SCHEMA = 1 };

typedef struct {
    char *file; /* as shown; "" when the gap belongs to no file */
    char *message;
    bool is_absent_ranks; /* which a merge with their reports closes */
} Gap;

typedef struct {
    char *key;
    char *label;
    guint64 amount;
} Count;

typedef struct {
    GPtrArray *gaps;    /* of Gap */
    GPtrArray *remarks; /* of char */
    GPtrArray *counts;  /* of Count */
    guint64 suppressed;
    guint64 baselined;
    Jobs *jobs;
    GHashTable *index; /* of the gaps, remarks and counts */
} Summary;

/* The gap as a sentence of its own. */
char *gap_describe(const Gap *gap);

void summary_init(Summary *summary);
void summary_clear(Summary *summary);
void summary_add_gap(Summary *summary, const char *file, const char *message);
void summary_add_remark(Summary *summary, const char *remark);
void summary_count(Summary *summary, const char *key, const char *label, guint64 amount);
/* At the end of a run: the ranks that it should have seen and did not. */
void summary_name_unseen_ranks(Summary *summary);
/* At the end of a merge: the ranks that are absent, and those that failed. */
void summary_describe_merged_jobs(Summary *summary);
/* Before the summary is shown. */
void summary_sort(Summary *summary);

/* Adds the summary's fields to a record, and takes in those of a sound one. */
void summary_to_json(const Summary *summary, json_t *record);
void summary_merge_json(Summary *summary, json_t *record);

#endif
