/* What the launcher hears of simulated kernels: frames inside them, and how far the long ones have got. */
#ifndef INTERPOSER_LAUNCHER_KERNELS_H
#define INTERPOSER_LAUNCHER_KERNELS_H

#include "interposer/channel/protocol.h"
#include "report/manager/report.h"

typedef struct Kernels Kernels;

Kernels *kernels_new(void);
void kernels_free(Kernels *kernels);
/* Appends an Address for each frame. They last as long as `kernels`. */
void kernels_read_frames(Kernels *kernels, const char *text, GArray *addresses);
/* Shows it every ten seconds. */
void kernels_take_progress(Kernels *kernels, int process, const ProgressRecord *progress, const char *symbol);
void kernels_name_running(const Kernels *kernels, Report *report);

#endif
