/* Which calls CUPTI reports. Each subscription slows its function down, also where the preloaded symbol has already
 * seen the call. */
#ifndef INTERPOSER_HOOKS_SUBSCRIPTIONS_H
#define INTERPOSER_HOOKS_SUBSCRIPTIONS_H

#include "interposer/state/call.h"

#include <cupti_callbacks.h>

/* In a process that reached CUDA through the preloaded symbols, CUPTI is needed only for libraries with a runtime of
 * their own. Their launches show at the driver, and their failed questions are no findings: so it begins with few. */
CUptiResult subscriptions_begin(void *library, CUpti_CallbackFunc callback, bool is_preloaded);
bool subscriptions_are_few(void);
/* For when the program turns out to have a static runtime too. May be called from the callback. */
void subscriptions_widen(void);

/* Whether calls of this function, which the API table lacks, are reported. */
bool subscriptions_report_unknown(const char *symbol);
/* Its `function` is NULL for such a one. */
const Entry *subscriptions_entry(CUpti_CallbackDomain domain, CUpti_CallbackId id);

#endif
