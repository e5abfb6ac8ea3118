/* Further parses, for CUDA code that the first ones left unread: with the macro that opens a branch of an #if, with an
 * instance of a template, or of a header on its own. */
#ifndef ANALYZER_PROJECT_PARSING_TRIALS_H
#define ANALYZER_PROJECT_PARSING_TRIALS_H

#include "analyzer/project/sources/discover.h"

/* Appends to the project's sources. `units` holds a loaded Unit for each source so far, in the same order. */
void trials_add(Project *project, const GPtrArray *units, const Config *config);

#endif
