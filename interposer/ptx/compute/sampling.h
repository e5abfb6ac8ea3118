/* What a texture gives at the coordinates of a warp. */
#ifndef INTERPOSER_PTX_COMPUTE_SAMPLING_H
#define INTERPOSER_PTX_COMPUTE_SAMPLING_H

#include "interposer/ptx/program/lanes.h"

enum { CHANNELS = 4, MOST_COORDINATES = 4 };

typedef struct {
    unsigned dimensions; /* without the layer */
    bool is_layered, is_cube, is_real;
    _Alignas(32) uint64_t given[MOST_COORDINATES][LANES]; /* the layer first */
} Coordinates;

typedef struct {
    _Alignas(32) uint32_t channels[CHANNELS][LANES];
} Texels;

void sampling_fetch(const PtxTexture *texture, const Coordinates *coordinates, Texels *texels);
/* One channel of the four texels that a filter would blend, anticlockwise from the lower left. */
void sampling_gather(const PtxTexture *texture, const Coordinates *coordinates, unsigned channel, Texels *texels);

#endif
