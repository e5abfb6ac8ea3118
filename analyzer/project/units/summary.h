/* What a run left unchecked, in words for the report's summary. */
#ifndef ANALYZER_PROJECT_UNITS_SUMMARY_H
#define ANALYZER_PROJECT_UNITS_SUMMARY_H

#include "analyzer/project/units/coverage.h"
#include "report/manager/report.h"

/* Something that discovery has to say. Shards carry these, so that a merged report says it too. */
typedef struct {
    const char *file; /* may be NULL */
    const char *text;
    bool is_gap; /* makes the run incomplete */
} Notice;

/* Appends to a GArray of Notice. */
void notice_add(GArray *notices, bool is_gap, const char *file, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* "a, b, c and 4 more", from paths. Interned. */
const char *summary_list_paths(const GPtrArray *paths);

void summary_add_notices(Report *report, const GArray *notices);
/* Counts the Units, and names those that were refused, the missing headers and the code that did not parse. */
void summary_add_units(Report *report, const GPtrArray *units);

/* Names the CUDA code that no parse compiled, and that which only a trial did. */
void summary_add_holes(Report *report, const Coverage *coverage);

#endif
