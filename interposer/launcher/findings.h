/* Turns a finding as a process sent it, with addresses for places, into one for the report. */
#ifndef INTERPOSER_LAUNCHER_FINDINGS_H
#define INTERPOSER_LAUNCHER_FINDINGS_H

#include "interposer/launcher/log.h"
#include "report/finding.h"
#include "report/sources.h"

typedef struct SentFinding SentFinding;

SentFinding *sent_finding_new(const Record *record);
void sent_finding_free(SentFinding *sent);
/* Puts its new occurrences down to a test, or with "" to none. Returns whether there were any. */
bool sent_finding_blame(SentFinding *sent, gint64 occurrences, const char *test);
/* `sender` gives the host, process and rank. `stacks` maps the sender's stack ids to arrays of Address. */
Finding *sent_finding_resolve(const SentFinding *sent, RunContext sender, GHashTable *stacks, Sources *sources);

#endif
