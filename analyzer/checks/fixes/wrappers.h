/* Learns from the statuses that a file checks how it would check the others. */
#ifndef ANALYZER_CHECKS_FIXES_WRAPPERS_H
#define ANALYZER_CHECKS_FIXES_WRAPPERS_H

#include "analyzer/checks/fixes/tolerance.h"
#include "analyzer/engine/events/events.h"

typedef struct Wrappers Wrappers;

/* `checked` holds a CallSite for each status that the program reads. */
Wrappers *wrappers_new(Engine *engine, const GArray *checked);
void wrappers_free(Wrappers *wrappers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wrappers, wrappers_free)

/* Adds edits that check the status of `site` as the file does elsewhere, if that is sure to compile there and to change
 * nothing while the call succeeds.  */
void wrappers_add_check(const Wrappers *wrappers, CallSite site, Finding *finding);

#endif
