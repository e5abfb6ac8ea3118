/* Keeps the number of paths small. Paths that differ in nothing that a rule looks at are merged at once; those that
 * differ in flags, or in resources, are kept apart up to a limit. Whatever a merge makes unknown is silent. */
#ifndef ANALYZER_ENGINE_STATE_MERGE_H
#define ANALYZER_ENGINE_STATE_MERGE_H

#include "analyzer/engine/state/state.h"

/* Takes `state` into a set of states at one point of the program. */
void states_add(GPtrArray *states, State *state);
/* Merges all the states, which it takes, into one; NULL if there are none. Failures count only if nothing else is left.
 */
State *states_collapse(GPtrArray *states);
GPtrArray *states_fork(const GPtrArray *states);
void states_clear(GPtrArray *states);
/* For a path that is dropped: the calls that only it made may be checked further on, where `heir` goes. */
void state_pass_on_statuses(const State *state, State *heir);

/* Makes the most similar of `states` cover `next`, a later iteration of the loop, and any after it. Takes `next`.
 * Returns whether that changed anything that the loop's earlier widenings had left alone. */
bool states_widen(GPtrArray *states, State *next, uint32_t loop);

#endif
