/* The memory that a graph touches when it is launched. */
#ifndef INTERPOSER_STATE_FOOTPRINT_H
#define INTERPOSER_STATE_FOOTPRINT_H

#include "interposer/state/touches.h"

typedef struct {
    int count, capacity;
    Touch *touches;
} Footprint;

void footprint_add(Footprint *footprint, const Touch *touch);
void footprint_clear(Footprint *footprint);

#endif
