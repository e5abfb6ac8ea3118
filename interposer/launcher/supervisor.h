/* Starts the program and stays with its process tree until it ends. */
#ifndef INTERPOSER_LAUNCHER_SUPERVISOR_H
#define INTERPOSER_LAUNCHER_SUPERVISOR_H

#include "interposer/launcher/collector.h"
#include "report/jobs.h"

enum { EXIT_TIMED_OUT = 124, EXIT_TROUBLE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Fails if the program could not be started. */
bool supervise(const Options *options, const Folder *folder, Collector *collector, Report *report, Ending *ending,
               GError **error);

#endif
