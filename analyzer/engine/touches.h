/* Which of the fields and globals that hold CUDA's resources each function reads and sets, itself or through its
 * callees. That tells which functions are worth a run, and which belong to the life of one object. */
#ifndef ANALYZER_ENGINE_TOUCHES_H
#define ANALYZER_ENGINE_TOUCHES_H

#include "analyzer/engine/state/run.h"

/* A set of such places, each as its number. Past the size, places share numbers, which only costs runs. */
typedef struct {
    uint64_t words[8];
} PlaceSet;

typedef struct {
    PlaceSet reads;
    PlaceSet sets;  /* to anything but null */
    PlaceSet tests; /* against null */
    PlaceSet own_reads;
    PlaceSet own_sets;
    bool loads_cuda_pointer; /* from anywhere whose space was inferred */
} Touch;

typedef struct {
    Touch *of_function;  /* by FunctionInfo.index */
    GHashTable *numbers; /* Holding to one more than its number */
    PlaceSet globals;
    PlaceSet mixed;     /* they get several kinds of memory */
    PlaceSet ambiguous; /* set by several functions, or to several kinds of memory */
    PlaceSet never_released;
} Touches;

void touches_find(Touches *touches, const Engine *engine, const GPtrArray *functions);
void touches_clear(Touches *touches);

PlaceSet places_common(PlaceSet a, PlaceSet b);
bool places_meet(PlaceSet a, PlaceSet b);
PlaceSet places_without(PlaceSet a, PlaceSet b);
bool places_are_none(PlaceSet set);
/* `holding` may be NULL. */
bool places_have(const Touches *touches, PlaceSet set, const Holding *holding);

#endif
