/* Links units into programs and runs the engine on each. */
#ifndef ANALYZER_PROJECT_ANALYSIS_H
#define ANALYZER_PROJECT_ANALYSIS_H

#include "analyzer/project/settings/options.h"
#include "analyzer/project/workers/cache.h"

/* Loads the Units, and adds to the report the findings and all that went unchecked. */
bool analyse_units(const GPtrArray *units, const Options *options, const Cache *cache, Report *report, GError **error);

#endif
