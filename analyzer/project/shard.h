/* One tree over several machines. A shard parses and checks its part, and its JSON report carries the IR. Merging
 * links all the IR and analyses it afresh, so it finds what one run over the whole tree would. */
#ifndef ANALYZER_PROJECT_SHARD_H
#define ANALYZER_PROJECT_SHARD_H

#include "analyzer/project/sources/discover.h"

/* Drops the sources that belong to other shards. */
void shard_select(Project *project, const Options *options);
/* Adds the records that carry the Units and the project's notices. */
void shard_export(Report *report, const Project *project, const Options *options, const GPtrArray *units);
/* Appends the Units and Notices of the shards among `paths`. Other reports, and another build's shards, go straight
 * into `report`. */
bool shard_merge(char *const *paths, Report *report, GPtrArray *units, GArray *notices, GError **error);

#endif
