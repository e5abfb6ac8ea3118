/* Entry points that add a node, change one, or change its clone in an executable graph. One row gives all three for a
 * type of node, from the function that turns that type's parameters into an operation. */
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/allocation.h"
#include "interposer/simulator/core/graphs.h"
#include "interposer/simulator/core/kernels.h"
#include "interposer/simulator/core/transfers.h"
#include "interposer/simulator/machine/notes.h"

typedef enum cudaMemcpyKind Kind;

/* `make` fills in `operation`, and `use` takes it. */
#define WITH_OPERATION(make, use)                                                                                      \
    __extension__({                                                                                                    \
        Operation operation = {0};                                                                                     \
        THEN(make, use);                                                                                               \
    })
#define ADD(name, parameters, make)                                                                                    \
    RUNTIME(                                                                                                           \
        name, CONTEXT,                                                                                                 \
        (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *before, size_t count, UNWRAP parameters),   \
        WITH_OPERATION(make, graph_add_node(node, graph, before, count, &operation)))
#define SET(name, parameters, make)                                                                                    \
    RUNTIME(name, CONTEXT, (cudaGraphNode_t node, UNWRAP parameters),                                                  \
            WITH_OPERATION(make, replace(NULL, node, &operation)))
#define SET_CLONE(name, parameters, make)                                                                              \
    RUNTIME(name, CONTEXT, (cudaGraphExec_t executable, cudaGraphNode_t node, UNWRAP parameters),                      \
            WITH_OPERATION(make, THEN(valid_if(executable), replace(executable, node, &operation))))
#define NODE(add, set, set_clone, parameters, make)                                                                    \
    ADD(add, parameters, make) SET(set, parameters, make) SET_CLONE(set_clone, parameters, make)
/* Answers with an expression of `found`, the node's operation. */
#define GET(name, type, Answer, value)                                                                                 \
    RUNTIME(name, DRIVER, (cudaGraphNode_t handle, Answer * answer), __extension__({                                   \
                Node *node;                                                                                            \
                const Operation *found;                                                                                \
                THEN(node_find(&node, NULL, handle, cudaGraphNodeType##type),                                          \
                     (found = &node->operation, ANSWER(answer, value)));                                               \
            }))

static cudaError_t replace(cudaGraphExec_t executable, cudaGraphNode_t handle, const Operation *operation) {
    Node *node;
    TRY(node_find(&node, executable, handle, operation->type));
    node_set_operation(node, operation);
    return cudaSuccess;
}

static cudaError_t make_kernel(Operation *operation, const struct cudaKernelNodeParams *given) {
    TRY(valid_if(given));
    return kernel_operation(operation, (Launch){given->func, given->gridDim, given->blockDim, given->sharedMemBytes,
                                                given->kernelParams, given->extra, false, 0, false});
}

static cudaError_t make_copy(Operation *operation, Copy copy) {
    *operation = (Operation){.type = cudaGraphNodeTypeMemcpy, .copy = copy};
    return copy_check(&copy);
}

static cudaError_t make_copy_3d(Operation *operation, const struct cudaMemcpy3DParms *given) {
    return THEN(copy_3d(&operation->copy, given), make_copy(operation, operation->copy));
}

static cudaError_t make_symbol_copy(Operation *operation, bool to_symbol, const void *symbol, const void *other,
                                    size_t bytes, size_t offset, Kind kind) {
    TRY(copy_with_symbol(&operation->copy, to_symbol, symbol, other, bytes, offset, kind));
    return make_copy(operation, operation->copy);
}

static cudaError_t make_fill(Operation *operation, const struct cudaMemsetParams *given) {
    TRY(valid_if(given && given->width && given->height && given->elementSize));
    Fill fill = fill_2d(given->dst, given->pitch, given->value, given->elementSize, given->width, given->height);
    *operation = (Operation){.type = cudaGraphNodeTypeMemset, .fill = fill};
    return fill_check(&fill);
}

static cudaError_t make_host_call(Operation *operation, const struct cudaHostNodeParams *given) {
    TRY(valid_if(given && given->fn));
    *operation = (Operation){.type = cudaGraphNodeTypeHost, .host = {.function = given->fn, .data = given->userData}};
    return cudaSuccess;
}

static cudaError_t make_child(Operation *operation, cudaGraph_t child) {
    *operation = (Operation){.type = cudaGraphNodeTypeGraph, .child = child};
    return valid_if(graph_find(child));
}

static cudaError_t make_event(Operation *operation, enum cudaGraphNodeType type, cudaEvent_t event) {
    *operation = (Operation){.type = type, .event = event};
    return valid_if(object_find(event, OBJECT_EVENT));
}

static cudaError_t make_allocation(Operation *operation, struct cudaMemAllocNodeParams *given) {
    TRY(valid_if(given));
    TRY(pool_allocate_for_graph(operation, given->bytesize, given->poolProps.location.id));
    given->dptr = operation->address;
    return cudaSuccess;
}

static cudaError_t make_free(Operation *operation, void *address) {
    const Block *block = memory_find_start(address);
    *operation = (Operation){.type = cudaGraphNodeTypeMemFree, .address = address};
    return valid_if(block && block->owner == OWNER_GRAPH);
}

/* cudaGraphNodeParams, which headers before CUDA 12.2 lack. The members of its union begin as the older structs do. */
typedef struct {
    enum cudaGraphNodeType type;
    int reserved[3];
    union {
        struct cudaKernelNodeParams kernel;
        struct {
            int reserved[4];
            struct cudaMemcpy3DParms parameters;
        } copy;
        struct cudaMemsetParams fill;
        struct cudaHostNodeParams host;
        struct cudaMemAllocNodeParams allocation;
        void *handle; /* a graph, an event, or memory to free */
    };
} AnyNode;

static cudaError_t make_any(Operation *operation, AnyNode *given) {
    TRY(valid_if(given));
    switch (given->type) {
    case cudaGraphNodeTypeKernel: return make_kernel(operation, &given->kernel);
    case cudaGraphNodeTypeMemcpy: return make_copy_3d(operation, &given->copy.parameters);
    case cudaGraphNodeTypeMemset: return make_fill(operation, &given->fill);
    case cudaGraphNodeTypeHost: return make_host_call(operation, &given->host);
    case cudaGraphNodeTypeGraph: return make_child(operation, given->handle);
    case cudaGraphNodeTypeEmpty: operation->type = given->type; return cudaSuccess;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord: return make_event(operation, given->type, given->handle);
    case cudaGraphNodeTypeMemAlloc: return make_allocation(operation, &given->allocation);
    case cudaGraphNodeTypeMemFree: return make_free(operation, given->handle);
    default: machine_note_unsupported("this type of graph node"); return cudaErrorNotSupported;
    }
}

static cudaError_t add_any(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before, size_t count,
                           void *given) {
    return WITH_OPERATION(make_any(&operation, given), graph_add_node(node, graph, before, count, &operation));
}

static struct cudaPitchedPtr pitched(Region region, struct cudaExtent extent) {
    return (struct cudaPitchedPtr){region.start, region.row_pitch, extent.width,
                                   region.slice_pitch ? region.slice_pitch / region.row_pitch : extent.height};
}

static struct cudaMemcpy3DParms copy_parameters(Copy copy) {
    return (struct cudaMemcpy3DParms){.srcPtr = pitched(copy.from, copy.extent),
                                      .dstPtr = pitched(copy.to, copy.extent),
                                      .extent = copy.extent,
                                      .kind = copy.kind};
}

static struct cudaMemsetParams fill_parameters(Fill fill) {
    return (struct cudaMemsetParams){
        fill.to.start,     fill.to.row_pitch, fill.value, fill.element_bytes, fill.extent.width / fill.element_bytes,
        fill.extent.height};
}

// clang-format off
NODE(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams, (const struct cudaKernelNodeParams *given), make_kernel(&operation, given))
NODE(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams, (const struct cudaMemcpy3DParms *given), make_copy_3d(&operation, given))
NODE(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D, (void *to, const void *from, size_t bytes, Kind kind), make_copy(&operation, copy_1d(to, from, bytes, kind)))
NODE(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsToSymbol, (const void *symbol, const void *from, size_t bytes, size_t offset, Kind kind), make_symbol_copy(&operation, true, symbol, from, bytes, offset, kind))
NODE(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphExecMemcpyNodeSetParamsFromSymbol, (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind), make_symbol_copy(&operation, false, symbol, to, bytes, offset, kind))
NODE(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams, (const struct cudaMemsetParams *given), make_fill(&operation, given))
NODE(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams, (const struct cudaHostNodeParams *given), make_host_call(&operation, given))
NODE(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent, (cudaEvent_t event), make_event(&operation, cudaGraphNodeTypeEventRecord, event))
NODE(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent, (cudaEvent_t event), make_event(&operation, cudaGraphNodeTypeWaitEvent, event))
ADD(cudaGraphAddChildGraphNode, (cudaGraph_t child), make_child(&operation, child))
SET_CLONE(cudaGraphExecChildGraphNodeSetParams, (cudaGraph_t child), make_child(&operation, child))
ADD(cudaGraphAddMemAllocNode, (struct cudaMemAllocNodeParams *given), make_allocation(&operation, given))
ADD(cudaGraphAddMemFreeNode, (void *address), make_free(&operation, address))
SET(cudaGraphNodeSetParams, (AnyNode *given), make_any(&operation, given))
SET_CLONE(cudaGraphExecNodeSetParams, (AnyNode *given), make_any(&operation, given))
BOTH(cudaGraphAddEmptyNode, cuGraphAddEmptyNode, CONTEXT, (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before, size_t count), graph_add_node(node, graph, before, count, &(Operation){.type = cudaGraphNodeTypeEmpty}))
RUNTIME(cudaGraphAddNode, CONTEXT, (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before, size_t count_in_12, size_t count, void *given),
        is_cuda_12() ? add_any(node, graph, before, count_in_12, (void *)count) : add_any(node, graph, before, count, given))
RUNTIME(cudaGraphAddNode_v2, CONTEXT, (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before, IGNORED const void *edges, size_t count, void *given), add_any(node, graph, before, count, given))

GET(cudaGraphKernelNodeGetParams, Kernel, struct cudaKernelNodeParams, found->kernel)
GET(cudaGraphMemcpyNodeGetParams, Memcpy, struct cudaMemcpy3DParms, copy_parameters(found->copy))
GET(cudaGraphMemsetNodeGetParams, Memset, struct cudaMemsetParams, fill_parameters(found->fill))
GET(cudaGraphHostNodeGetParams, Host, struct cudaHostNodeParams, ((struct cudaHostNodeParams){found->host.function, found->host.data}))
GET(cudaGraphChildGraphNodeGetGraph, Graph, cudaGraph_t, found->child)
GET(cudaGraphEventRecordNodeGetEvent, EventRecord, cudaEvent_t, found->event)
GET(cudaGraphEventWaitNodeGetEvent, WaitEvent, cudaEvent_t, found->event)
GET(cudaGraphMemFreeNodeGetParams, MemFree, void *, found->address)
// clang-format on
