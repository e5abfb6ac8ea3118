/* Finds the files that name nothing of CUDA's but may still be handed its pointers. */
#ifndef ANALYZER_PROJECT_SOURCES_SHARING_H
#define ANALYZER_PROJECT_SOURCES_SHARING_H

#include <glib.h>

/* Adds to `chosen`, a set of Sources, those of `candidates` that share functions with them. */
void sharing_add_host_files(GHashTable *chosen, const GPtrArray *candidates);

#endif
