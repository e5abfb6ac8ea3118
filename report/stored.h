/* Reads JSON reports back, and refuses one that is damaged or cut short. */
#ifndef REPORT_STORED_H
#define REPORT_STORED_H

#include "report/finding.h"

#include <jansson.h>

typedef struct {
    GPtrArray *findings;
    json_t *records; /* those of other types, in order */
    json_t *summary;
} StoredReport;

/* Of StoredReport: a file may hold several, one after another. */
GPtrArray *stored_reports_read(const char *path, GError **error);
bool record_is(const json_t *record, const char *type);

#endif
