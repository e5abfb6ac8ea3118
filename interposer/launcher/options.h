/* cudaguard's command line. */
#ifndef INTERPOSER_LAUNCHER_OPTIONS_H
#define INTERPOSER_LAUNCHER_OPTIONS_H

#include "report/manager/report.h"

typedef struct {
    gboolean simulate;
    gboolean skip_kernels;
    int virtual_gpus; /* 0 when not given */
    gboolean no_peer_access;
    char *inject;
    double timeout; /* in seconds; 0 for none */
    char *trace;
    gboolean require_cuda;
    gboolean no_cupti;
    int error_exitcode;
    char **arguments; /* the program and its own, or the reports to merge */
} Options;

bool options_parse(Options *options, Report *report, char **arguments, GError **error);
/* After queries such as --version have been answered: whether the options make sense together. */
bool options_check(const Options *options, const Report *report, GError **error);
void options_clear(Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

#endif
