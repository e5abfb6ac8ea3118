/* Pointers whose space is not known, but that the code itself treats as device memory. */
#ifndef ANALYZER_CHECKS_COMMON_DEVICE_USE_H
#define ANALYZER_CHECKS_COMMON_DEVICE_USE_H

#include "analyzer/engine/events/events.h"

/* Where a call on this path took a pointer of unknown space for the device's; no site if none did. */
Site use_as_device(const State *state, Value pointer);
/* This also makes the finding a warning. */
void note_use_as_device(Finding *finding, Site use);

#endif
