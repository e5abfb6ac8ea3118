/* The folders that the user's environment names. */
#ifndef ANALYZER_PROJECT_COMPILATION_ENVIRONMENT_H
#define ANALYZER_PROJECT_COMPILATION_ENVIRONMENT_H

#include <glib.h>

/* NULL if the variable is unset or empty. */
const char *environment_folder(const char *variable);
/* Appends those of a list such as CPATH. */
void environment_add_search_path(const char *variable, GPtrArray *folders);
/* Python's own include folder and its package folders. */
const GPtrArray *python_folders(void);

#endif
