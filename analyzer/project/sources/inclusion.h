/* Which files are parsed on their own, and which are read where another includes them. The arrays hold Sources whose
 * #includes have been followed. */
#ifndef ANALYZER_PROJECT_SOURCES_INCLUSION_H
#define ANALYZER_PROJECT_SOURCES_INCLUSION_H

#include "analyzer/project/sources/source.h"

/* The set of paths that they include. A source file counts only where the #include is certain. */
GHashTable *included_files(const GPtrArray *sources);
/* The same, but not by the headers among them. */
GHashTable *included_by_source_files(const GPtrArray *sources);
/* Each of the others is included by one of these. */
GPtrArray *standalone_sources(const GPtrArray *all);

#endif
