/* A texture's object remembers its resource, which is looked up when a kernel samples it. */
#include "interposer/simulator/core/arrays.h"

#include "interposer/simulator/core/allocation.h"
#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/contexts.h"

#include <string.h>

typedef struct {
    Object object;
    struct cudaChannelFormatDesc format;
    struct cudaExtent declared; /* in elements, with 0 for a dimension that it lacks */
    struct cudaExtent box;      /* its width in bytes */
    unsigned flags;
    Block *block;
} Array;

typedef struct {
    Object object;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling;
} Texture;

static size_t format_bytes(const struct cudaChannelFormatDesc *format) {
    return (size_t)(format->x + format->y + format->z + format->w) / 8;
}

static cudaError_t check_format(const struct cudaChannelFormatDesc *format) {
    bool channels_agree =
        (!format->y || format->y == format->x) && format->z == format->w && (!format->z || format->z == format->y);
    bool valid = channels_agree && (format->x == 8 || format->x == 16 || format->x == 32);
    return valid ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
}

static cudaError_t find_array(const Array **array, cudaArray_const_t handle) {
    *array = object_find(handle, OBJECT_ARRAY);
    return *array ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static void dispose_array(void *array) {
    memory_release(((Array *)array)->block);
}

cudaError_t array_create(cudaArray_t *handle, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                         unsigned flags) {
    enum { LONGEST_SIDE = 131072 };
    TRY(valid_if(handle && format));
    TRY(check_format(format));
    TRY(valid_if(extent.width && extent.width <= LONGEST_SIDE && extent.height <= LONGEST_SIDE &&
                 extent.depth <= LONGEST_SIDE));
    struct cudaExtent box = {extent.width * format_bytes(format), extent.height ? extent.height : 1,
                             extent.depth ? extent.depth : 1};
    void *start;
    TRY(allocate(&start, box.width * box.height * box.depth, MEMORY_DEVICE, 0));
    Array *array = object_create(OBJECT_ARRAY, sizeof *array, context_current(), dispose_array);
    *array = (Array){array->object, *format, extent, box, flags, memory_find(start)};
    array->block->owner = OWNER_RUNTIME;
    *handle = object_handle(array);
    return cudaSuccess;
}

cudaError_t array_destroy(cudaArray_t handle) {
    if (!handle)
        return cudaSuccess;
    TRY(capture_forbid_unsafe_call());
    work_finish_context(context_current());
    return object_destroy_handle(handle, OBJECT_ARRAY, cudaErrorInvalidResourceHandle);
}

cudaError_t array_describe(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                           cudaArray_const_t handle) {
    const Array *array;
    TRY(find_array(&array, handle));
    (void)ANSWER(format, array->format);
    (void)ANSWER(extent, array->declared);
    (void)ANSWER(flags, array->flags);
    return cudaSuccess;
}

size_t array_element_bytes(cudaArray_const_t handle) {
    const Array *array;
    return find_array(&array, handle) == cudaSuccess ? format_bytes(&array->format) : 1;
}

cudaError_t array_region(Region *region, cudaArray_const_t handle, struct cudaPos at, struct cudaExtent extent) {
    const Array *array;
    TRY(find_array(&array, handle));
    TRY(valid_if(at.x + extent.width <= array->box.width && at.y + extent.height <= array->box.height &&
                 at.z + extent.depth <= array->box.depth));
    *region = region_packed(block_start(array->block), array->box);
    region->start += at.z * region->slice_pitch + at.y * region->row_pitch + at.x;
    return cudaSuccess;
}

cudaError_t array_address(void **address, cudaArray_const_t handle, size_t x, size_t y) {
    Region region;
    TRY(array_region(&region, handle, (struct cudaPos){x, y, 0}, (struct cudaExtent){1, 1, 1}));
    *address = region.start;
    return cudaSuccess;
}

static cudaError_t check_resource(const struct cudaResourceDesc *resource) {
    const Array *array;
    switch (resource->resType) {
    case cudaResourceTypeArray: return find_array(&array, resource->res.array.array);
    case cudaResourceTypeLinear: return valid_if(memory_find(resource->res.linear.devPtr));
    case cudaResourceTypePitch2D: return valid_if(memory_find(resource->res.pitch2D.devPtr));
    default: return cudaErrorInvalidValue;
    }
}

cudaError_t texture_create(unsigned long long *handle, const struct cudaResourceDesc *resource,
                           const struct cudaTextureDesc *sampling) {
    TRY(valid_if(handle && resource));
    TRY(check_resource(resource));
    TRY(valid_if(sampling));
    Texture *texture = object_create(OBJECT_TEXTURE, sizeof *texture, context_current(), NULL);
    texture->resource = *resource;
    texture->sampling = *sampling;
    *handle = (uintptr_t)object_handle(texture);
    return cudaSuccess;
}

/* On a card the kernels that were launched with it still get their texels. */
cudaError_t texture_destroy(void *handle) {
    work_advance_all();
    return object_destroy_handle(handle, OBJECT_TEXTURE, cudaSuccess);
}

cudaError_t texture_resource(struct cudaResourceDesc *resource, unsigned long long handle) {
    const Texture *texture = object_find((void *)(uintptr_t)handle, OBJECT_TEXTURE);
    return texture ? ANSWER(resource, texture->resource) : cudaErrorInvalidValue;
}

static bool describe_memory(PtxTexture *texture, const void *start, const struct cudaChannelFormatDesc *format,
                            struct cudaExtent extent, size_t row_pitch) {
    if (check_format(format) != cudaSuccess || !extent.width)
        return false;
    *texture =
        (PtxTexture){.extent = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1},
                     .row_pitch = row_pitch,
                     .channels = format->w   ? 4
                                 : format->y ? 2
                                             : 1,
                     .channel_bytes = (unsigned)format->x / 8,
                     .kind = format->f == cudaChannelFormatKindFloat    ? PTX_FLOAT
                             : format->f == cudaChannelFormatKindSigned ? PTX_SIGNED
                                                                        : PTX_UNSIGNED};
    const Block *block = memory_find(start);
    size_t last_row = (texture->extent[1] * texture->extent[2] - 1) * row_pitch;
    size_t room = block ? block->size - (size_t)((const char *)start - block_start(block)) : 0;
    if (last_row == 0 && extent.width > room / format_bytes(format)) /* a card would read on into whatever follows */
        texture->extent[0] = room / format_bytes(format);
    texture->bytes = memory_bytes(start, last_row + texture->extent[0] * format_bytes(format));
    return block && texture->extent[0] && texture->bytes;
}

static bool describe_resource(PtxTexture *texture, const struct cudaResourceDesc *resource) {
    const Array *array;
    if (resource->resType == cudaResourceTypeArray)
        return find_array(&array, resource->res.array.array) == cudaSuccess &&
               describe_memory(texture, block_start(array->block), &array->format, array->declared, array->box.width);
    if (resource->resType == cudaResourceTypePitch2D)
        return describe_memory(texture, resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc,
                               (struct cudaExtent){resource->res.pitch2D.width, resource->res.pitch2D.height, 0},
                               resource->res.pitch2D.pitchInBytes);
    const struct cudaChannelFormatDesc *format = &resource->res.linear.desc;
    size_t width = format_bytes(format) ? resource->res.linear.sizeInBytes / format_bytes(format) : 0;
    return describe_memory(texture, resource->res.linear.devPtr, format, (struct cudaExtent){width, 0, 0}, 0);
}

bool texture_describe(PtxTexture *texture, unsigned long long handle) {
    const Texture *object = object_find((void *)(uintptr_t)handle, OBJECT_TEXTURE);
    if (!object || !describe_resource(texture, &object->resource))
        return false;
    const struct cudaTextureDesc *sampling = &object->sampling;
    texture->is_linear_memory = object->resource.resType == cudaResourceTypeLinear;
    texture->normalizes_values = sampling->readMode == cudaReadModeNormalizedFloat;
    texture->normalizes_coordinates = sampling->normalizedCoords;
    texture->is_srgb = sampling->sRGB;
    texture->filters = sampling->filterMode == cudaFilterModeLinear;
    for (int axis = 0; axis < 3; axis++)
        texture->modes[axis] = (PtxAddressMode)sampling->addressMode[axis];
    if (!texture->is_linear_memory)
        memcpy(texture->border, sampling->borderColor, sizeof texture->border);
    return true;
}
