/* The files to analyse below a folder, without all that is generated or foreign. */
#ifndef ANALYZER_PROJECT_FILES_LISTING_H
#define ANALYZER_PROJECT_FILES_LISTING_H

#include "report/config.h"

#include <glib.h>

/* Each array holds paths. */
typedef struct {
    GPtrArray *files;      /* sources and headers */
    GPtrArray *skipped;    /* build folders, submodules, and what git ignores or the configuration excludes */
    GPtrArray *unreadable; /* folders */
} Listing;

void tree_list(const char *folder, const Config *config, Listing *listing);

#endif
