/* How far a launch reaches into its buffers. The kernel runs once, with the launch's own arguments, for a thread whose
 * indexes are unknowns; a loop's body runs once too, with its counters as unknowns. Each access is kept with the
 * conditions that lead to it. A witness is then sought for it: indexes and counters that meet those conditions and put
 * the address as high as they can. Paths may be dropped along the way, but a witness that is found exists. */
#ifndef ANALYZER_ENGINE_KERNELS_REACH_H
#define ANALYZER_ENGINE_KERNELS_REACH_H

#include "analyzer/engine/events/events.h"

/* Raises a KernelReach for each access with a witness. The kernel has a body. */
void reach_explore(const Launch *launch);

#endif
