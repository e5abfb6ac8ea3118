/* Places are worked out in doubles, which hold them exactly and have the vector instructions that 64-bit integers lack.
 * Any coordinate leads to a texel or to the border, so lanes that take no part need no care. */
#include "interposer/ptx/compute/sampling.h"

#include "interposer/ptx/compute/formats.h"

#include <math.h>

enum { AXES = 3, FACES = 6, WEIGHT_STEPS = 256 };
#define FURTHEST 0x1p40
#define BORDER (-0x1p60) /* as an offset, which makes any sum negative */

typedef struct {
    unsigned axes;
    ROW(double, slices);                         /* the offset of the layer and face */
    _Alignas(32) double offsets[AXES][2][LANES]; /* in bytes along each axis, of the texel and of the next */
    _Alignas(32) double weights[AXES][LANES];    /* of the next */
} Samples;

INLINE double between(double value, double low, double high) {
    double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

static double stride_of(const PtxTexture *texture, unsigned axis) {
    return (double)(!axis ? texture->channels * texture->channel_bytes
                          : texture->row_pitch * (axis == 1 ? 1 : texture->extent[1]));
}

/* Only normalised coordinates wrap or mirror. */
static void find_offsets(const PtxTexture *texture, unsigned axis, bool is_cube, const double *restrict indices,
                         double *restrict offsets) {
    double count = (double)texture->extent[axis], stride = stride_of(texture, axis);
    PtxAddressMode mode = is_cube ? PTX_CLAMP : texture->is_linear_memory ? PTX_BORDER : texture->modes[axis];
    if (mode == PTX_BORDER) {
        ALL (lane)
            offsets[lane] = ((indices[lane] < 0) | (indices[lane] >= count)) ? BORDER : indices[lane] * stride;
    } else if (mode == PTX_CLAMP || !texture->normalizes_coordinates) {
        ALL (lane)
            offsets[lane] = between(indices[lane], 0, count - 1) * stride;
    } else {
        double period = mode == PTX_WRAP ? count : 2 * count;
        ALL (lane) {
            double folded = indices[lane] - floor(indices[lane] / period) * period;
            offsets[lane] = (folded < count ? folded : period - 1 - folded) * stride;
        }
    }
}

/* The card weighs in steps of 1/256. */
static void sample_axis(const PtxTexture *texture, const Coordinates *coordinates, unsigned axis, double *restrict x,
                        bool filters, Samples *restrict samples) {
    bool is_scaled = coordinates->is_real && (texture->normalizes_coordinates || coordinates->is_cube);
    double scale = is_scaled ? (double)texture->extent[axis] : 1;
    ALL (lane) {
        double at = between(x[lane] == x[lane] ? x[lane] * scale : 0, -FURTHEST, FURTHEST);
        at = filters ? floor((at - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS : at;
        x[lane] = floor(at);
        samples->weights[axis][lane] = at - x[lane];
    }
    find_offsets(texture, axis, coordinates->is_cube, x, samples->offsets[axis][0]);
    if (!filters)
        return;
    ALL (lane)
        x[lane]++;
    find_offsets(texture, axis, coordinates->is_cube, x, samples->offsets[axis][1]);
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

static void find_slices(const PtxTexture *texture, const Coordinates *coordinates, double x[AXES][LANES],
                        double slices[LANES]) {
    uint64_t faces = coordinates->is_cube ? FACES : 1, last_layer = greatest(texture->extent[2] / faces, 1) - 1;
    ALL (lane) {
        uint64_t slice = coordinates->is_layered ? least((uint16_t)coordinates->given[0][lane], last_layer) * faces : 0;
        if (coordinates->is_cube) {
            double direction[AXES] = {x[0][lane], x[1][lane], x[2][lane]};
            slice += project(direction);
            x[0][lane] = direction[0];
            x[1][lane] = direction[1];
        }
        slices[lane] = (double)least(slice, texture->extent[2] - 1) * stride_of(texture, 2);
    }
}

static void sample(const PtxTexture *texture, const Coordinates *coordinates, bool filters, Samples *samples) {
    _Alignas(32) double x[AXES][LANES] = {0};
    for (unsigned axis = 0; axis < coordinates->dimensions; axis++) {
        const uint64_t *given = coordinates->given[coordinates->is_layered + axis];
        ALL (lane)
            x[axis][lane] = coordinates->is_real ? float_of((uint32_t)given[lane]) : (double)(int32_t)given[lane];
    }
    if (coordinates->is_layered || coordinates->is_cube)
        find_slices(texture, coordinates, x, samples->slices);
    else
        memset(samples->slices, 0, sizeof samples->slices);
    samples->axes = coordinates->is_cube ? 2 : coordinates->dimensions;
    for (unsigned axis = 0; axis < samples->axes; axis++)
        sample_axis(texture, coordinates, axis, x[axis], filters, samples);
}

static float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

INLINE uint32_t read_channel(const PtxTexture *texture, const char *texel, unsigned channel) {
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

/* `corner` has a bit for each axis on which the next texel is meant. Channels that the texture lacks are left alone. */
static void read_corner(const PtxTexture *texture, const Samples *samples, unsigned corner, Texels *restrict texels) {
    ROW(double, offsets);
    memcpy(offsets, samples->slices, sizeof offsets);
    for (unsigned axis = 0; axis < samples->axes; axis++)
        ALL (lane)
            offsets[lane] += samples->offsets[axis][corner >> axis & 1][lane];
    for (unsigned channel = 0; channel < texture->channels; channel++) {
        uint32_t *values = texels->channels[channel];
        ALL (lane) {
            int64_t offset = (int64_t)offsets[lane];
            values[lane] = offset < 0                    ? texture->border[channel]
                           : texture->channel_bytes == 4 ? ((const uint32_t *)(texture->bytes + offset))[channel]
                                                         : read_channel(texture, texture->bytes + offset, channel);
        }
    }
}

static void blend(const PtxTexture *texture, const Samples *samples, Texels *texels) {
    _Alignas(32) double sums[CHANNELS][LANES] = {0};
    for (unsigned corner = 0; corner < 1U << samples->axes; corner++) {
        ROW(double, weights);
        ALL (lane)
            weights[lane] = 1;
        for (unsigned axis = 0; axis < samples->axes; axis++)
            ALL (lane)
                weights[lane] *= corner >> axis & 1 ? samples->weights[axis][lane] : 1 - samples->weights[axis][lane];
        read_corner(texture, samples, corner, texels);
        for (unsigned channel = 0; channel < texture->channels; channel++)
            ALL (lane) {
                double share = weights[lane] * float_of(texels->channels[channel][lane]);
                sums[channel][lane] += weights[lane] ? share : 0;
            }
    }
    for (unsigned channel = 0; channel < texture->channels; channel++)
        ALL (lane)
            texels->channels[channel][lane] = bits_of_float((float)sums[channel][lane]);
}

void sampling_fetch(const PtxTexture *texture, const Coordinates *coordinates, Texels *texels) {
    bool filters = texture->filters && coordinates->is_real;
    Samples samples;
    sample(texture, coordinates, filters, &samples);
    *texels = (Texels){0};
    if (filters)
        blend(texture, &samples, texels);
    else
        read_corner(texture, &samples, 0, texels);
}

void sampling_gather(const PtxTexture *texture, const Coordinates *coordinates, unsigned channel, Texels *texels) {
    static const unsigned corners[CHANNELS] = {2, 3, 1, 0};
    Samples samples;
    Texels corner = {0};
    sample(texture, coordinates, true, &samples);
    for (unsigned i = 0; i < CHANNELS; i++) {
        read_corner(texture, &samples, corners[i], &corner);
        memcpy(texels->channels[i], corner.channels[channel], sizeof corner.channels[channel]);
    }
}
