/* The limits of a launch that only some of a library's inputs reach. */
#ifndef ANALYZER_CHECKS_LAUNCHES_INPUTS_H
#define ANALYZER_CHECKS_LAUNCHES_INPUTS_H

#include "analyzer/engine/events/events.h"

/* The USRs of the last functions to get a note and a warning, of which each gets one. */
typedef struct {
    const char *noted;
    const char *warned;
    const IrFunction *takes_empty; /* the last entry point to be told so, which one early return mends */
} LaunchInputs;

void launch_inputs_check(const Launch *launch, LaunchInputs *reported);

#endif
