/* How far the long simulated kernels have got. */
#ifndef INTERPOSER_LAUNCHER_PROGRESS_H
#define INTERPOSER_LAUNCHER_PROGRESS_H

#include "interposer/channel/protocol.h"
#include "report/manager/report.h"

typedef struct Kernels Kernels;

Kernels *kernels_new(void);
void kernels_free(Kernels *kernels);
/* Shows it every ten seconds. */
void kernels_take_progress(Kernels *kernels, int process, const ProgressRecord *progress, const char *symbol);
void kernels_name_running(const Kernels *kernels, Report *report);

#endif
