/* cudalint's own options. Those that both tools have belong to the report. */
#ifndef ANALYZER_PROJECT_SETTINGS_OPTIONS_H
#define ANALYZER_PROJECT_SETTINGS_OPTIONS_H

#include "report/manager/report.h"

typedef struct {
    char **paths;          /* never NULL; may be empty */
    char **compiler_flags; /* the words after "--"; never NULL */
    char *build_folder;
    char *cuda_path;
    char *cache_folder;
    gboolean no_cache;
    gboolean fix;
    gboolean diff;
    gboolean dump_ir;
    char *traced;
    int budget;
    int jobs;
    int file_seconds;
    int shard;       /* from 1 */
    int shard_count; /* 0 without --shard */
} Options;

/* `arguments` starts with the program's name. Prints the help and exits on --help. */
bool options_parse(Options *options, Report *report, char *const *arguments, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

#endif
