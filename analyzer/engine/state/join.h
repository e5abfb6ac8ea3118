/* Makes one state that covers two. */
#ifndef ANALYZER_ENGINE_STATE_JOIN_H
#define ANALYZER_ENGINE_STATE_JOIN_H

#include "analyzer/engine/state/state.h"
#include "analyzer/engine/state/streams.h"

void state_join(State *into, const State *other);
/* As states_widen, for one state. */
bool state_widen(State *into, const State *next, uint32_t loop);

typedef struct {
    const State *a;
    const State *b;
    uint32_t in_a;
    uint32_t in_b;
} ObjectPairs;

/* Steps to the next region whose objects the states do not share. One of the two may be NULL. */
bool next_differing_objects(ObjectPairs *pairs, const Object **a, const Object **b);

#endif
