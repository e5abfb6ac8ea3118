/* Textures and surfaces, a lane at a time. No array here has mipmaps, so a level or a gradient changes nothing. */
#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/run/memory.h"
#include "interposer/ptx/watch/incidents.h"

#include <math.h>

enum { CHANNELS = 4, FACES = 6, WEIGHT_STEPS = 256, MOST_COORDINATES = 4 };

typedef struct {
    const Instruction *instruction;
    unsigned dimensions; /* without the layer */
    bool is_layered, is_cube;
    const Term *coordinates; /* the layer first */
    _Alignas(32) uint64_t handles[LANES], given[MOST_COORDINATES][LANES];
    PtxTexture texture;
    uint64_t handle; /* that `texture` is of */
} Fetch;

static Fetch shape_of(const Instruction *instruction) {
    bool is_cube = has(instruction, WORD_cube) || has(instruction, WORD_acube);
    unsigned dimensions = is_cube || has(instruction, WORD_3d)                      ? 3
                          : has(instruction, WORD_2d) || has(instruction, WORD_a2d) ? 2
                                                                                    : 1;
    bool is_layered = has(instruction, WORD_a1d) || has(instruction, WORD_a2d) || has(instruction, WORD_acube);
    return (Fetch){instruction, dimensions, is_layered, is_cube, .coordinates = sources_of(instruction) + 1};
}

static Fetch begin(const Warp *warp, const Instruction *instruction) {
    Fetch fetch = shape_of(instruction);
    term_read(warp, sources_of(instruction), fetch.handles);
    for (unsigned i = 0; i < fetch.dimensions + fetch.is_layered; i++)
        term_read(warp, &fetch.coordinates[i], fetch.given[i]);
    return fetch;
}

static bool find_texture(Warp *warp, Fetch *fetch, unsigned lane) {
    PtxLaunch *launch = warp->block->launch;
    if (fetch->handle && fetch->handle == fetch->handles[lane])
        return true;
    pthread_mutex_lock(&launch->lock);
    bool is_known = launch->host.texture(launch->host.self, fetch->handle = fetch->handles[lane], &fetch->texture);
    pthread_mutex_unlock(&launch->lock);
    if (!is_known)
        incident_report(warp, &(Report){INCIDENT_ABSENT_TEXTURE, witness_of(warp, fetch->instruction, lane),
                                        .address = fetch->handle, .fault = PTX_ILLEGAL_ADDRESS});
    return is_known;
}

static char *row_at(const PtxTexture *texture, int64_t y, int64_t z) {
    return texture->bytes + ((uint64_t)z * texture->extent[1] + (uint64_t)y) * texture->row_pitch;
}

static int64_t clamped(int64_t index, int64_t count) {
    return index < 0 ? 0 : index >= count ? count - 1 : index;
}

/* -1 for the border. Only normalised coordinates wrap or mirror. */
static int64_t place_on_axis(const PtxTexture *texture, unsigned axis, int64_t index, bool is_cube) {
    int64_t count = (int64_t)texture->extent[axis], folded = (index % (2 * count) + 2 * count) % (2 * count);
    PtxAddressMode mode = is_cube ? PTX_CLAMP : texture->is_linear_memory ? PTX_BORDER : texture->modes[axis];
    if (mode == PTX_BORDER)
        return index < 0 || index >= count ? -1 : index;
    if (mode == PTX_CLAMP || !texture->normalizes_coordinates)
        return clamped(index, count);
    return folded < count ? folded : mode == PTX_WRAP ? folded - count : 2 * count - 1 - folded;
}

static float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static uint32_t read_channel(const PtxTexture *texture, const char *texel, unsigned channel) {
    uint64_t bits = 0;
    unsigned width = 8 * texture->channel_bytes;
    copy_number(&bits, texel + channel * texture->channel_bytes, texture->channel_bytes);
    if (texture->kind == PTX_FLOAT)
        return width == 16 ? bits_of_float((float)real_decode(TYPE_F16, bits)) : (uint32_t)bits;
    int64_t number = texture->kind == PTX_SIGNED ? (int64_t)(bits << (64 - width)) >> (64 - width) : (int64_t)bits;
    if (!texture->normalizes_values || width == 32)
        return (uint32_t)number;
    float value = fmaxf((float)number / (float)low_bits(UINT64_MAX, width - (texture->kind == PTX_SIGNED)), -1);
    return bits_of_float(texture->is_srgb && channel < 3 ? from_srgb(value) : value);
}

/* The texel at some indices, of which those beyond `axes` are in range already. */
static void read_texel(const Fetch *fetch, const int64_t indices[3], unsigned axes, uint32_t texel[CHANNELS]) {
    const PtxTexture *texture = &fetch->texture;
    int64_t at[3] = {indices[0], indices[1], indices[2]};
    bool is_border = false;
    for (unsigned axis = 0; axis < axes; axis++)
        is_border |= (at[axis] = place_on_axis(texture, axis, at[axis], fetch->is_cube)) < 0;
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        texel[channel] =
            channel >= texture->channels ? 0
            : is_border
                ? texture->border[channel]
                : read_channel(texture,
                               row_at(texture, at[1], at[2]) + at[0] * texture->channels * texture->channel_bytes,
                               channel);
}

/* Turns a direction into a face and two coordinates from 0 to 1. */
static unsigned project(double x[3]) {
    unsigned axis = fabs(x[2]) >= fabs(x[0]) && fabs(x[2]) >= fabs(x[1]) ? 2 : fabs(x[1]) >= fabs(x[0]);
    double major = x[axis], sign = major < 0 ? -1 : 1;
    double s = axis == 0 ? -sign * x[2] : axis == 1 ? x[0] : sign * x[0], t = axis == 1 ? sign * x[2] : -x[1];
    x[0] = (s / fabs(major) + 1) / 2;
    x[1] = (t / fabs(major) + 1) / 2;
    return 2 * axis + (major < 0);
}

typedef struct {
    unsigned axes;
    int64_t indices[3];
    double weights[3]; /* of the next texel on each axis */
} Sample;

/* The card weighs in steps of 1/256. */
static Sample sample_of(const Fetch *fetch, unsigned lane, bool filters) {
    const PtxTexture *texture = &fetch->texture;
    bool is_real = fetch->instruction->types[1] == TYPE_F32;
    double x[3] = {0};
    for (unsigned axis = 0; axis < fetch->dimensions; axis++) {
        uint64_t bits = fetch->given[fetch->is_layered + axis][lane];
        x[axis] = is_real ? float_of(bits) : (double)(int32_t)bits;
    }
    Sample sample = {.axes = fetch->is_cube ? 2 : fetch->dimensions};
    int64_t faces = fetch->is_cube ? FACES : 1, layers = (int64_t)greatest(texture->extent[2] / (uint64_t)faces, 1);
    int64_t layer = fetch->is_layered ? clamped((uint16_t)fetch->given[0][lane], layers) : 0;
    sample.indices[2] = clamped(layer * faces + (fetch->is_cube ? project(x) : 0), (int64_t)texture->extent[2]);
    for (unsigned axis = 0; axis < sample.axes; axis++) {
        bool is_scaled = is_real && (texture->normalizes_coordinates || fetch->is_cube);
        double at =
            isnan(x[axis]) ? 0 : fmin(fmax(x[axis] * (is_scaled ? (double)texture->extent[axis] : 1), -0x1p40), 0x1p40);
        at = filters ? floor((at - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS : at;
        sample.indices[axis] = (int64_t)floor(at);
        sample.weights[axis] = at - floor(at);
    }
    return sample;
}

static void blend(const Fetch *fetch, const Sample *sample, uint32_t result[CHANNELS]) {
    double sums[CHANNELS] = {0};
    for (unsigned corner = 0; corner < 1U << sample->axes; corner++) {
        int64_t indices[3] = {sample->indices[0], sample->indices[1], sample->indices[2]};
        double weight = 1;
        for (unsigned axis = 0; axis < sample->axes; axis++) {
            indices[axis] += corner >> axis & 1;
            weight *= corner >> axis & 1 ? sample->weights[axis] : 1 - sample->weights[axis];
        }
        uint32_t texel[CHANNELS];
        read_texel(fetch, indices, sample->axes, texel);
        for (unsigned channel = 0; weight && channel < CHANNELS; channel++)
            sums[channel] += weight * float_of(texel[channel]);
    }
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        result[channel] = bits_of_float((float)sums[channel]);
}

/* One channel of the four texels that a filter would blend, anticlockwise from the lower left. */
static void gather(const Fetch *fetch, const Sample *sample, uint32_t result[CHANNELS]) {
    const Instruction *instruction = fetch->instruction;
    unsigned channel = has(instruction, WORD_r) ? 0 : has(instruction, WORD_g) ? 1 : has(instruction, WORD_b) ? 2 : 3;
    for (unsigned corner = 0; corner < CHANNELS; corner++) {
        int64_t indices[3] = {sample->indices[0] + (corner == 1 || corner == 2), sample->indices[1] + (corner < 2),
                              sample->indices[2]};
        uint32_t texel[CHANNELS];
        read_texel(fetch, indices, sample->axes, texel);
        result[corner] = texel[channel];
    }
}

static const Op *run_texture(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    Fetch fetch = begin(warp, instruction);
    _Alignas(32) uint64_t results[CHANNELS + 1][LANES] = {0};
    bool gathers = instruction_is(instruction, "tld4");
    EACH_LANE (lane, lanes) {
        if (!find_texture(warp, &fetch, lane))
            return op;
        bool filters = fetch.texture.filters && instruction->types[1] == TYPE_F32;
        Sample sample = sample_of(&fetch, lane, filters || gathers);
        uint32_t texel[CHANNELS];
        if (gathers)
            gather(&fetch, &sample, texel);
        else if (filters)
            blend(&fetch, &sample, texel);
        else
            read_texel(&fetch, sample.indices, sample.axes, texel);
        for (unsigned channel = 0; channel < CHANNELS; channel++)
            results[channel][lane] = texel[channel];
        results[CHANNELS][lane] = true; /* it is resident */
    }
    for (uint32_t i = 0; i < instruction->result_count; i++)
        term_write(warp, &instruction->terms[i], results[i], lanes);
    return op + 1;
}

/* A surface's first coordinate counts bytes. NULL for one that is outside. */
static char *find_on_surface(Warp *warp, const Fetch *fetch, unsigned lane, unsigned bytes) {
    const PtxTexture *surface = &fetch->texture;
    int64_t at[3] = {0, 0, fetch->is_layered ? (uint16_t)fetch->given[0][lane] : 0};
    int64_t row_bytes = (int64_t)surface->extent[0] * surface->channels * surface->channel_bytes;
    int64_t counts[3] = {row_bytes / bytes, (int64_t)surface->extent[1], (int64_t)surface->extent[2]};
    for (unsigned axis = 0; axis < fetch->dimensions; axis++)
        at[axis] = (int32_t)fetch->given[fetch->is_layered + axis][lane];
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
    Fetch fetch = begin(warp, instruction);
    _Alignas(32) uint64_t values[CHANNELS][LANES] = {0};
    for (unsigned i = 0; !loads && i < count; i++)
        term_read(warp, &terms[i], values[i]);
    EACH_LANE (lane, lanes) {
        char *place = find_texture(warp, &fetch, lane) ? find_on_surface(warp, &fetch, lane, count * bytes) : NULL;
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
    Fetch fetch = shape_of(instruction);
    const Term *first;
    uint32_t count = instruction_operand(instruction, instruction->result_count != 0, &first);
    return count >= 1 + fetch.dimensions + fetch.is_layered && first->kind == TERM_REGISTER;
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
