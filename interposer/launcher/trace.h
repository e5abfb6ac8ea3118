/* The file of --trace: a line for each call. */
#ifndef INTERPOSER_LAUNCHER_TRACE_H
#define INTERPOSER_LAUNCHER_TRACE_H

#include "report/manager/report.h"

typedef struct Trace Trace;

/* With %p or %r in `pattern`, each process or rank gets a file. */
Trace *trace_open(const char *pattern, Targets *targets, GError **error);
void trace_free(Trace *trace);
/* `status` may be empty, and `place` unknown. */
void trace_write(Trace *trace, const TimelineCall *call, int rank, const char *status, Place place);
void trace_flush(Trace *trace);
/* Fails if any line could not be written. */
bool trace_finish(Trace *trace, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

#endif
