/* What a folder is to the user's project. */
#ifndef ANALYZER_PROJECT_FILES_TREE_H
#define ANALYZER_PROJECT_FILES_TREE_H

#include <stdbool.h>

/* A folder, and not a link to one. */
bool folder_is_real(const char *path);
/* Hidden, or a tool's own. */
bool folder_is_environment(const char *folder);
bool folder_is_built(const char *folder);
bool folder_has_build_file(const char *folder);
/* The git checkout around it, or NULL. */
const char *folder_checkout(const char *folder);
/* For a link to a folder, in a walk from `top`. */
bool link_is_worth_following(const char *link, const char *top);

/* The top of the project that holds `folder`: its checkout, or else the highest folder with a build file. */
const char *tree_root(const char *folder);
/* Whether `folder` holds a copy of someone else's library, as seen from `unit`. */
bool tree_is_vendored(const char *folder, const char *unit);

/* Whether `folder` lies in the project and is neither such a copy nor built or installed there. */
bool tree_is_own_folder(const char *folder, const char *root, const char *unit);

#endif
