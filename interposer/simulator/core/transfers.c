/* The runtime goes by where memory really is. A copy's kind matters only when it calls pageable memory device memory.
 * Pageable memory is read or written before the call returns; other memory when the work completes. */
#include "interposer/simulator/core/transfers.h"

#include "interposer/simulator/core/arrays.h"
#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/modules.h"
#include "interposer/simulator/core/streams.h"

enum { STAGING_LIMIT = 1 << 20 };

static bool is_empty(struct cudaExtent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static bool writes_device(enum cudaMemcpyKind kind) {
    return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
}

static bool reads_device(enum cudaMemcpyKind kind) {
    return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
}

cudaError_t copy_check_kind(enum cudaMemcpyKind kind, bool to_device) {
    bool suits = kind == cudaMemcpyDefault || (to_device ? writes_device(kind) : reads_device(kind));
    return suits ? cudaSuccess : cudaErrorInvalidMemcpyDirection;
}

static bool is_device_memory(Region region) {
    const Block *block = memory_find(region.start);
    return block && block->kind == MEMORY_DEVICE;
}

static bool is_host_memory(Region region) {
    const Block *block = memory_find(region.start);
    return !block || block->kind == MEMORY_PINNED || block->kind == MEMORY_REGISTERED;
}

static cudaError_t check_region(Region region, struct cudaExtent extent, bool must_be_known) {
    TRY(valid_if(region.start && (!must_be_known || memory_find(region.start))));
    size_t span = region_span(region, extent);
    return valid_if(span <= PTRDIFF_MAX && memory_bytes(region.start, span));
}

static bool rows_overlap(Region region, struct cudaExtent extent) {
    return extent.width > region.row_pitch && extent.height * extent.depth > 1;
}

cudaError_t copy_check(const Copy *copy) {
    if ((unsigned)copy->kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(copy->extent))
        return cudaSuccess;
    if (rows_overlap(copy->to, copy->extent) || rows_overlap(copy->from, copy->extent))
        return cudaErrorInvalidPitchValue;
    TRY(check_region(copy->to, copy->extent, writes_device(copy->kind)));
    return check_region(copy->from, copy->extent, reads_device(copy->kind));
}

/* Takes the source's bytes now, and makes the copy read them later. */
static void *stage(Copy *copy) {
    struct cudaExtent extent = copy->extent;
    Region staging = region_packed(must_allocate(extent.width * extent.height * extent.depth), extent);
    operation_run(&(Operation){.type = cudaGraphNodeTypeMemcpy, .copy = {staging, copy->from, extent, copy->kind}});
    copy->from = staging;
    return staging.start;
}

cudaError_t copy_submit(Copy copy, Timing timing) {
    Stream *stream;
    if (is_empty(copy.extent))
        return cudaSuccess;
    TRY(stream_find_for_work(&stream, timing.stream));
    TRY(copy_check(&copy));
    bool waits = !timing.asynchronous && !(is_device_memory(copy.to) && is_device_memory(copy.from));
    waits |= !memory_find(copy.to.start) || (is_host_memory(copy.to) && is_host_memory(copy.from));
    void *staging = NULL;
    if (!waits && !stream->capture && !memory_find(copy.from.start)) {
        waits = region_span(copy.from, copy.extent) > STAGING_LIMIT;
        staging = waits ? NULL : stage(&copy);
    }
    stream_enqueue(stream, &(Operation){.type = cudaGraphNodeTypeMemcpy, .copy = copy}, 0, staging);
    if (waits && !stream->capture)
        work_finish(stream->last);
    return cudaSuccess;
}

/* The blocking form is ordered with all work of both devices, which doing that work now comes to. */
cudaError_t copy_submit_peer(Copy copy, int to_device, int from_device, Timing timing) {
    TRY(machine_check_device(to_device));
    TRY(machine_check_device(from_device));
    if (timing.asynchronous)
        return THEN(capture_forbid_stream(timing.stream), copy_submit(copy, timing));
    work_advance_all();
    TRY(copy_submit(copy, timing));
    work_advance_all();
    return cudaSuccess;
}

cudaError_t fill_check(const Fill *fill) {
    if (is_empty(fill->extent))
        return cudaSuccess;
    TRY(valid_if(fill->element_bytes == 1 || fill->element_bytes == 2 || fill->element_bytes == 4));
    TRY(valid_if((uintptr_t)fill->to.start % fill->element_bytes == 0 && !rows_overlap(fill->to, fill->extent)));
    return check_region(fill->to, fill->extent, true);
}

cudaError_t fill_submit(Fill fill, Timing timing) {
    Stream *stream;
    if (is_empty(fill.extent))
        return cudaSuccess;
    TRY(stream_find_for_work(&stream, timing.stream));
    if (!stream->capture) /* a capture takes any range */
        TRY(fill_check(&fill));
    stream_enqueue(stream, &(Operation){.type = cudaGraphNodeTypeMemset, .fill = fill}, 0, NULL);
    if (!timing.asynchronous && !stream->capture && !is_device_memory(fill.to))
        work_finish(stream->last);
    return cudaSuccess;
}

static cudaError_t pitched_region(Region *region, struct cudaPitchedPtr pointer, struct cudaPos at,
                                  struct cudaExtent extent) {
    if (extent.depth > 1 && at.y + extent.height > pointer.ysize)
        return cudaErrorInvalidPitchValue;
    size_t slice_pitch = pointer.pitch * pointer.ysize;
    *region =
        (Region){(char *)pointer.ptr + at.z * slice_pitch + at.y * pointer.pitch + at.x, pointer.pitch, slice_pitch};
    return cudaSuccess;
}

/* With an array on either side the extent counts elements, as does a position in the array. */
cudaError_t copy_3d(Copy *copy, const struct cudaMemcpy3DParms *given) {
    TRY(valid_if(given));
    *copy = (Copy){.extent = given->extent, .kind = given->kind};
    if (is_empty(given->extent))
        return cudaSuccess;
    TRY(valid_if(!given->srcArray != !given->srcPtr.ptr && !given->dstArray != !given->dstPtr.ptr));
    size_t element_bytes = array_element_bytes(given->srcArray ? given->srcArray : given->dstArray);
    copy->extent.width *= element_bytes;
    struct cudaPos from = given->srcPos, to = given->dstPos;
    from.x *= given->srcArray ? element_bytes : 1;
    to.x *= given->dstArray ? element_bytes : 1;
    TRY(given->srcArray ? array_region(&copy->from, given->srcArray, from, copy->extent)
                        : pitched_region(&copy->from, given->srcPtr, from, copy->extent));
    return given->dstArray ? array_region(&copy->to, given->dstArray, to, copy->extent)
                           : pitched_region(&copy->to, given->dstPtr, to, copy->extent);
}

cudaError_t copy_with_symbol(Copy *copy, bool to_symbol, const void *symbol, const void *other, size_t bytes,
                             size_t offset, enum cudaMemcpyKind kind) {
    *copy = copy_1d(NULL, NULL, 0, cudaMemcpyDefault);
    if (bytes == 0)
        return cudaSuccess;
    Block *block;
    TRY(module_find_variable(&block, symbol));
    char *place = block_start(block) + offset;
    TRY(valid_if(block_holds(block, place, bytes)));
    TRY(copy_check_kind(kind, to_symbol));
    *copy = to_symbol ? copy_1d(place, other, bytes, kind) : copy_1d((void *)other, place, bytes, kind);
    return cudaSuccess;
}
