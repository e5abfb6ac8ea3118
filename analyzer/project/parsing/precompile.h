/* Precompiled headers. Most of a parse goes on library headers, and the same few in every file, so those are parsed
 * once. Which one a source gets depends on that source alone, never on its neighbours or the state of the cache. */
#ifndef ANALYZER_PROJECT_PARSING_PRECOMPILE_H
#define ANALYZER_PROJECT_PARSING_PRECOMPILE_H

#include "analyzer/project/sources/source.h"
#include "analyzer/project/workers/cache.h"

typedef struct Precompiled {
    const struct Precompiled *base; /* that it adds to; may be NULL */
    int level;                      /* how many lie below it */
    const char *key;
    const char *text; /* of the header to precompile */
    bool skips_bodies;
    bool is_essential;    /* a parse without it would pass the time limit */
    bool adds_headers;    /* it may hold headers that the source does not include */
    GPtrArray *arguments; /* NULL-terminated */
    GPtrArray *folders;   /* searched for headers */
    GBytes *manifest;     /* NULL until it is known to be ready */
} Precompiled;

enum { PRECOMPILED_LEVELS = 6 };

/* A table from key to Precompiled, which owns them. */
GHashTable *precompiled_table_new(void);
/* Adds it and its bases to the table, unless they are there. NULL if none would pay. */
Precompiled *precompiled_choose(GHashTable *table, const Source *source, const Toolkit *toolkit);
/* Sets `manifest` if the cache holds a current copy. */
bool precompiled_load(Precompiled *header, const Cache *cache);
/* Builds it on its base, which is ready, unless another run does so first. For a worker. */
void precompiled_build(Precompiled *header, const Cache *cache, const Toolkit *toolkit);
const char *precompiled_path(const Precompiled *header, const Cache *cache);
/* Makes the next run build it again. */
void precompiled_discard(const Precompiled *header, const Cache *cache);

/* Every folder in which a parse with these flags looks for headers. */
GPtrArray *search_folders(const Flags *flags, const Toolkit *toolkit);
/* The cache key for a parse: of the front end's build, the toolkit, the arguments and `subject`. */
const char *parse_key(const GPtrArray *arguments, const Toolkit *toolkit, const char *subject);

#endif
