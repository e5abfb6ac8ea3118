/* --merge: joins JSON reports, and names the ranks and shards that are not among them. The result can be merged again,
 * with the reports that it missed. */
#ifndef REPORT_MANAGER_MERGE_H
#define REPORT_MANAGER_MERGE_H

#include "report/manager/report.h"

/* cudalint analyses the code that its shards carry afresh, in the place of their findings. */
typedef struct {
    bool (*can_read)(const json_t *shard_record);
    /* Gets all the records of a report but its findings and summary. */
    bool (*read)(void *context, const json_t *records, GError **error);
    void *context;
} ShardReader;

/* `reader` may be NULL. */
bool report_merge(Report *report, char *const *paths, const ShardReader *reader, GError **error);

#endif
