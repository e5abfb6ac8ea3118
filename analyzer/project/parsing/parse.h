/* Sources to serialised IR, from the cache where it is current and from workers otherwise. */
#ifndef ANALYZER_PROJECT_PARSING_PARSE_H
#define ANALYZER_PROJECT_PARSING_PARSE_H

#include "analyzer/project/sources/discover.h"
#include "analyzer/project/workers/cache.h"

/* Appends a Unit for each of the project's sources, in order. */
bool parse_project(Project *project, const Options *options, const Config *config, const Cache *cache, GPtrArray *units,
                   GError **error);

#endif
