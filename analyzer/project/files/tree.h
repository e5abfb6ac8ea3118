/* The user's files: which sources lie below a folder, and where in the project a header is. */
#ifndef ANALYZER_PROJECT_FILES_TREE_H
#define ANALYZER_PROJECT_FILES_TREE_H

#include "report/config.h"

#include <glib.h>
#include <stdbool.h>

/* Each array holds paths. */
typedef struct {
    GPtrArray *files;      /* sources and headers */
    GPtrArray *skipped;    /* build folders, submodules, and what git ignores or the configuration excludes */
    GPtrArray *unreadable; /* folders */
} Listing;

void tree_list(const char *folder, const Config *config, Listing *listing);

/* The top of the project that holds `folder`: its checkout, or else the highest folder with a build file. */
const char *tree_root(const char *folder);
/* The folder below `root` from which `name` can be included; of several, the nearest to `unit`. May be NULL. */
const char *tree_find_include_folder(const char *root, const char *name, const char *unit);
/* Whether `folder` holds a copy of someone else's library, as seen from `unit`. */
bool tree_is_vendored(const char *folder, const char *unit);

/* Whether `folder` lies in the project and is neither such a copy nor built or installed there. */
bool tree_is_own_folder(const char *folder, const char *root, const char *unit);

#endif
