/* Copies and fills move real bytes, a row at a time. */
#include "interposer/simulator/core/operation.h"

#include "interposer/simulator/core/memory.h"
#include "interposer/simulator/core/streams.h"

#include <string.h>

size_t region_span(Region region, struct cudaExtent extent) {
    size_t rows, slices, span;
    bool overflows = __builtin_mul_overflow(extent.height - 1, region.row_pitch, &rows) ||
                     __builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) ||
                     __builtin_add_overflow(rows, slices, &span) || __builtin_add_overflow(span, extent.width, &span);
    return overflows ? SIZE_MAX : span;
}

Region region_packed(void *start, struct cudaExtent extent) {
    return (Region){start, extent.width, extent.width * extent.height};
}

size_t region_row(Region region, struct cudaExtent extent, size_t row) {
    return row / extent.height * region.slice_pitch + row % extent.height * region.row_pitch;
}

static size_t offset_in(const Block *block, const char *address) {
    return block ? (size_t)(address - block_start(block)) : 0;
}

/* Unwritten bytes stay so when they are copied. */
static void note_copy(const Copy *copy) {
    Block *to = memory_find(copy->to.start), *from = memory_find(copy->from.start);
    struct cudaExtent extent = copy->extent;
    for (size_t row = 0; block_written(to) && row < extent.height * extent.depth; row++)
        ptx_written_copy(&to->written, offset_in(to, copy->to.start) + region_row(copy->to, extent, row),
                         block_written(from), offset_in(from, copy->from.start) + region_row(copy->from, extent, row),
                         extent.width);
}

static void run_copy(const Copy *copy) {
    struct cudaExtent extent = copy->extent;
    char *to = memory_bytes(copy->to.start, region_span(copy->to, extent));
    const char *from = memory_bytes(copy->from.start, region_span(copy->from, extent));
    if (!to || !from)
        return;
    note_copy(copy);
    for (size_t row = 0; row < extent.height * extent.depth; row++)
        memmove(to + region_row(copy->to, extent, row), from + region_row(copy->from, extent, row), extent.width);
}

static void fill_row(const Fill *fill, char *start) {
    size_t width = fill->extent.width;
    Block *block = memory_find(start);
    if (block_written(block) && block_holds(block, start, width))
        ptx_written_mark(&block->written, offset_in(block, start), width);
    if (fill->value == 0) {
        memory_zero(start, width);
        return;
    }
    char *bytes = memory_bytes(start, width);
    if (bytes && fill->element_bytes == 1)
        memset(bytes, (int)fill->value, width);
    else if (bytes)
        for (size_t at = 0; at < width; at += fill->element_bytes)
            memcpy(bytes + at, &fill->value, fill->element_bytes);
}

/* A graph keeps its addresses for its next launch. */
static void run_free(void *address) {
    Block *block = memory_find_start(address);
    if (block && block->owner == OWNER_GRAPH) {
        memory_zero(address, block->size);
        ptx_written_clear(&block->written);
    } else if (block) {
        memory_release(block);
    }
}

void operation_run(const Operation *operation) {
    const Fill *fill = &operation->fill;
    switch (operation->type) {
    case cudaGraphNodeTypeMemcpy: run_copy(&operation->copy); break;
    case cudaGraphNodeTypeMemset:
        for (size_t row = 0; row < fill->extent.height * fill->extent.depth; row++)
            fill_row(fill, fill->to.start + region_row(fill->to, fill->extent, row));
        break;
    case cudaGraphNodeTypeMemFree: run_free(operation->address); break;
    case cudaGraphNodeTypeEventRecord: event_note_time(operation->event); break;
    default: break;
    }
}
