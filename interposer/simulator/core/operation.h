/* One piece of work, as a stream queues it and as a graph's node holds it. It names memory by the program's addresses,
 * which are looked up when it runs, so that work on memory freed too early does nothing instead of harm. */
#ifndef INTERPOSER_SIMULATOR_CORE_OPERATION_H
#define INTERPOSER_SIMULATOR_CORE_OPERATION_H

#include "interposer/common/execution.h"
#include "interposer/simulator/core/objects.h"

/* A box of rows in memory. */
typedef struct {
    char *start;
    size_t row_pitch, slice_pitch;
} Region;

typedef struct {
    Region to, from;
    struct cudaExtent extent; /* its width in bytes */
    enum cudaMemcpyKind kind;
} Copy;

typedef struct {
    Region to;
    struct cudaExtent extent;
    uint32_t value;
    unsigned element_bytes;
} Fill;

typedef struct {
    cudaHostFn_t function;
    cudaStreamCallback_t callback; /* the older form, in place of `function` */
    cudaStream_t stream;
    void *data;
} HostCall;

typedef struct {
    enum cudaGraphNodeType type;
    bool has_clusters; /* a kernel's, of several blocks */
    GraphPlace place;
    union {
        Copy copy;
        Fill fill;
        HostCall host;
        struct cudaKernelNodeParams kernel;
        void *address; /* allocated or freed */
        cudaEvent_t event;
        cudaGraph_t child;
    };
} Operation;

/* The distance from a region's start to the end of its last row; SIZE_MAX if that overflows. */
size_t region_span(Region region, struct cudaExtent extent);
Region region_packed(void *start, struct cudaExtent extent);

/* The distance from its start to a row, counted through all slices. */
size_t region_row(Region region, struct cudaExtent extent, size_t row);

/* Does a copy, a fill or a free, or notes an event's time. Kernels and host calls are carried out elsewhere. */
void operation_run(const Operation *operation);

#endif
