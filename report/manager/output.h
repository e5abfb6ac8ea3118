/* Where a report goes: the tool's own stream, a file, or for cudaguard one file for each process (%p) or rank (%r). */
#ifndef REPORT_MANAGER_OUTPUT_H
#define REPORT_MANAGER_OUTPUT_H

#include "report/manager/options.h"
#include "report/targets.h"

typedef struct Output Output;

/* `path` is the value of -o: NULL for the tool's own stream, "-" for standard output. */
Output *output_new(Tool tool, const char *path, Targets *targets);
void output_free(Output *output);
bool output_check(const Output *output, GError **error);
void output_add_process(Output *output, int process, int rank);
/* Fills in %p and %r. A rank of -1 stands for this process's own. */
char *output_expand(const char *pattern, int process, int rank);
/* The file that this finding belongs in, when there are several; otherwise NULL. */
char *output_path_for(const Output *output, const Finding *finding);

bool output_write(Output *output, const Results *results, const SharedOptions *options, GError **error);
/* Writes `contents` where the report would go, and the summary to standard error. */
bool output_write_instead(Output *output, const GString *contents, const Results *results, const SharedOptions *options,
                          GError **error);

#endif
