/* Finds what a path can no longer reach. A loss counts only if the path goes on to end normally. */
#ifndef ANALYZER_ENGINE_PATHS_LIFETIME_H
#define ANALYZER_ENGINE_PATHS_LIFETIME_H

#include "analyzer/engine/state/run.h"

/* Removes what cannot be reached from the state. */
void lifetime_collect(State *state);
void lifetime_note_held(State *state);
/* Counts the losses of a path that has ended normally, or may go on for ever. */
void lifetime_confirm(State *state);

#endif
