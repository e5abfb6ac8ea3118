/* From the command line's paths to the translation units to parse. */
#ifndef ANALYZER_PROJECT_SOURCES_DISCOVER_H
#define ANALYZER_PROJECT_SOURCES_DISCOVER_H

#include "analyzer/project/settings/options.h"
#include "analyzer/project/sources/source.h"

typedef struct {
    Toolkit *toolkit;
    GPtrArray *sources; /* of Source, sorted by path */
    GArray *notices;    /* of Notice */
} Project;

/* Fails if a path is missing or there is nothing to analyse. Clear the project either way. */
bool project_discover(Project *project, const Options *options, const Config *config, GError **error);
void project_clear(Project *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Project, project_clear)

#endif
