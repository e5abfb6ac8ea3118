/* What the simulator does with a function that it lacks. */
#ifndef INTERPOSER_SIMULATOR_API_UNSUPPORTED_H
#define INTERPOSER_SIMULATOR_API_UNSUPPORTED_H

#include <stdbool.h>

/* Names it to cudaguard, so that the run counts as incomplete, and gives the status that it fails with. */
int unsupported_refuse(const char *name, bool is_runtime);

#endif
