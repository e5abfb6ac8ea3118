/* What makes a finding the same one in a later run: its rule, its file's path within the project, its function and the
 * text of its line without white space. Line numbers, messages and the checkout's place are left out, since they change
 * while the bug stays. Fingerprints and baselines both rest on this. */
#ifndef REPORT_IDENTITY_H
#define REPORT_IDENTITY_H

#include "report/finding.h"
#include "report/sources.h"

/* Fills in `code` and `fingerprint`. Findings that are otherwise the same are told apart by their order. */
void findings_identify(GPtrArray *findings, Sources *sources);

/* Any part may be NULL. */
GString *identity_key(const char *rule, const char *file, const char *function, const char *code);
/* The path within the file's repository; outside one, the path below `folder` or else the bare name. `known` remembers
 * the answers. */
const char *identity_path(const Finding *finding, const char *folder, GHashTable *known);
/* A generated line may hold thousands of findings, and none should carry all of it: it becomes its start and a digest.
 */
char *identity_short_code(const char *code);
/* For each finding, a digest of the code around it. Of several equal lines, it tells the old ones from a new one. */
GPtrArray *identity_contexts(const GPtrArray *findings, Sources *sources);

#endif
