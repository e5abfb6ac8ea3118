/* The instructions for textures and surfaces. No array here has mipmaps, so a level or a gradient changes nothing. */
#include "interposer/ptx/compute/sampling.h"
#include "interposer/ptx/run/turns.h"
#include "interposer/ptx/watch/incidents.h"

typedef struct {
    const Instruction *instruction;
    ROW(uint64_t, handles);
    Coordinates coordinates;
} Fetch;

static void find_shape(const Instruction *instruction, Coordinates *shape) {
    shape->is_cube = has(instruction, WORD_cube) || has(instruction, WORD_acube);
    shape->dimensions = shape->is_cube || has(instruction, WORD_3d)               ? 3
                        : has(instruction, WORD_2d) || has(instruction, WORD_a2d) ? 2
                                                                                  : 1;
    shape->is_layered = has(instruction, WORD_a1d) || has(instruction, WORD_a2d) || has(instruction, WORD_acube);
    shape->is_real = instruction->types[1] == TYPE_F32;
}

static void begin(const Warp *warp, const Instruction *instruction, Fetch *fetch) {
    Coordinates *coordinates = &fetch->coordinates;
    fetch->instruction = instruction;
    find_shape(instruction, coordinates);
    term_read(warp, sources_of(instruction), fetch->handles);
    for (unsigned i = 0; i < coordinates->dimensions + coordinates->is_layered; i++)
        term_read(warp, &sources_of(instruction)[1 + i], coordinates->given[i]);
}

/* NULL once it has been reported. */
static const PtxTexture *find_texture(Warp *warp, const Fetch *fetch, unsigned lane) {
    PtxLaunch *launch = warp->block->launch;
    uint64_t handle = fetch->handles[lane];
    KnownTexture *known = &warp->block->worker->recent_textures[handle % RECENT_TEXTURES];
    if (handle && known->handle == handle)
        return &known->texture;
    pthread_mutex_lock(&launch->lock);
    bool exists = launch->host.texture(launch->host.self, handle, &known->texture);
    pthread_mutex_unlock(&launch->lock);
    known->handle = exists ? handle : 0;
    if (!exists)
        incident_report(warp, &(Report){INCIDENT_ABSENT_TEXTURE, witness_of(warp, fetch->instruction, lane),
                                        .address = handle, .fault = PTX_ILLEGAL_ADDRESS});
    return exists ? &known->texture : NULL;
}

static unsigned gathered_channel(const Instruction *instruction) {
    return has(instruction, WORD_r) ? 0 : has(instruction, WORD_g) ? 1 : has(instruction, WORD_b) ? 2 : 3;
}

/* A further result says that the texel is resident. */
static void write_texels(Warp *warp, const Instruction *instruction, const Texels *texels, Mask lanes) {
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        ROW(uint64_t, values);
        ALL (lane)
            values[lane] = i < CHANNELS ? texels->channels[i][lane] : true;
        term_write(warp, &instruction->terms[i], values, lanes);
    }
}

static const Op *run_texture(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    Fetch fetch;
    begin(warp, instruction, &fetch);
    for (Mask alike; lanes; lanes &= ~alike) {
        const PtxTexture *texture = find_texture(warp, &fetch, first_lane(lanes));
        if (!texture)
            return op;
        uint64_t handle = fetch.handles[first_lane(lanes)];
        alike = lanes & WHERE(64, fetch.handles[lane] == handle);
        Texels texels;
        if (instruction_is(instruction, "tld4"))
            sampling_gather(texture, &fetch.coordinates, gathered_channel(instruction), &texels);
        else
            sampling_fetch(texture, &fetch.coordinates, &texels);
        write_texels(warp, instruction, &texels, alike);
    }
    return op + 1;
}

static char *row_at(const PtxTexture *texture, int64_t y, int64_t z) {
    return texture->bytes + ((uint64_t)z * texture->extent[1] + (uint64_t)y) * texture->row_pitch;
}

static int64_t clamped(int64_t index, int64_t count) {
    return index < 0 ? 0 : index >= count ? count - 1 : index;
}

/* A surface's first coordinate counts bytes. NULL for one that is outside. */
static char *find_on_surface(Warp *warp, const Fetch *fetch, unsigned lane, unsigned bytes) {
    const PtxTexture *surface = find_texture(warp, fetch, lane);
    const Coordinates *coordinates = &fetch->coordinates;
    if (!surface)
        return NULL;
    int64_t at[3] = {0, 0, coordinates->is_layered ? (uint16_t)coordinates->given[0][lane] : 0};
    int64_t row_bytes = (int64_t)surface->extent[0] * surface->channels * surface->channel_bytes;
    int64_t counts[3] = {row_bytes / bytes, (int64_t)surface->extent[1], (int64_t)surface->extent[2]};
    for (unsigned axis = 0; axis < coordinates->dimensions; axis++)
        at[axis] = (int32_t)coordinates->given[coordinates->is_layered + axis][lane];
    if (at[0] % bytes) {
        incident_fault(warp, fetch->instruction, lane, PTX_MISALIGNED_ADDRESS,
                       "accesses a surface at a byte that is no multiple of the element's size");
        return NULL;
    }
    at[0] /= bytes;
    bool is_outside = false;
    for (unsigned axis = 0; axis < 3; axis++) {
        is_outside |= at[axis] < 0 || at[axis] >= counts[axis];
        at[axis] = clamped(at[axis], counts[axis]);
    }
    if (is_outside && has(fetch->instruction, WORD_trap))
        incident_fault(warp, fetch->instruction, lane, PTX_ILLEGAL_ADDRESS, "accesses a surface outside its bounds");
    return !counts[0] || (is_outside && !has(fetch->instruction, WORD_clamp))
               ? NULL
               : row_at(surface, at[1], at[2]) + at[0] * bytes;
}

static const Op *run_surface(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned count = element_count(instruction), bytes = type_bytes(instruction->types[0]);
    bool loads = instruction->result_count;
    const Term *terms = loads ? instruction->terms : instruction->terms + instruction->term_count - count;
    Fetch fetch;
    begin(warp, instruction, &fetch);
    _Alignas(32) uint64_t values[CHANNELS][LANES] = {0};
    for (unsigned i = 0; !loads && i < count; i++)
        term_read(warp, &terms[i], values[i]);
    EACH_LANE (lane, lanes) {
        char *place = find_on_surface(warp, &fetch, lane, count * bytes);
        for (unsigned i = 0; place && i < count; i++)
            copy_number(loads ? (char *)&values[i][lane] : place + i * bytes,
                        loads ? place + i * bytes : (char *)&values[i][lane], bytes);
        if (warp->block->is_stopped)
            return op;
    }
    for (unsigned i = 0; loads && i < count; i++)
        term_write(warp, &terms[i], values[i], lanes);
    return op + 1;
}

/* A coordinate that is written as a number has its instruction's type. */
static bool has_coordinates(const Instruction *instruction) {
    Coordinates shape;
    find_shape(instruction, &shape);
    const Term *first;
    uint32_t count = instruction_operand(instruction, instruction->result_count != 0, &first);
    return count >= 1 + shape.dimensions + shape.is_layered && first->kind == TERM_REGISTER;
}

static bool is_sound_fetch(const Instruction *instruction) {
    return has_coordinates(instruction) && instruction->result_count >= CHANNELS &&
           instruction->result_count <= CHANNELS + 1;
}

static bool is_sound_surface(const Instruction *instruction) {
    const Term *first;
    return has_coordinates(instruction) && instruction->types[0] &&
           instruction_operand(instruction, !instruction->result_count, &first) == element_count(instruction);
}

#define GEOMETRIES "1d 2d 3d a1d a2d "
#define FETCH GEOMETRIES "cube acube u32 s32 f32 "
#define SURFACE GEOMETRIES "b8 b16 b32 b64 v2 v4 trap clamp zero ca cg cs cv wb wt"

const Form texture_forms[] = {
    {"tex.v4", FETCH "base", "T|=A", .run = run_texture, .accepts = is_sound_fetch},
    {"tex.level.v4", FETCH, "T|=Ax", .run = run_texture, .accepts = is_sound_fetch},
    {"tex.grad.v4", FETCH, "T|=AXX", .run = run_texture, .accepts = is_sound_fetch},
    {"tld4.v4", FETCH "r g b a", "T|=A", .run = run_texture, .accepts = is_sound_fetch},
    {"suld.b", SURFACE, "T=A", .run = run_surface, .accepts = is_sound_surface},
    {"sust.b", SURFACE, "AT", .run = run_surface, .accepts = is_sound_surface},
    {0},
};
