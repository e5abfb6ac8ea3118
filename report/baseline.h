/* The file of accepted findings. */
#ifndef REPORT_BASELINE_H
#define REPORT_BASELINE_H

#include "report/finding.h"
#include "report/sources.h"

typedef struct Baseline Baseline;

Baseline *baseline_load(const char *path, GError **error);
void baseline_free(Baseline *baseline);
/* Removes the findings that the baseline lists, one for each entry, and returns how many those were. */
guint baseline_filter(Baseline *baseline, GPtrArray *findings, Sources *sources);
/* Whether it has an entry for such a finding, which stays unused. */
bool baseline_lists(Baseline *baseline, const Finding *finding);
bool baseline_write(const char *path, const GPtrArray *findings, Sources *sources, GError **error);

#endif
