/* Entry points for whole graphs and their edges. All edges are plain dependencies, whose edge data is zero. */
#include "interposer/simulator/core/graphs.h"
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/capture.h"

#include <string.h>

typedef const cudaGraphNode_t *Nodes;

enum { EDGE_DATA_BYTES = 8 };

/* CUDA 13 put an array of edge data where CUDA 12 has the count that follows it. */
static size_t *count_of(void *edge_data, size_t *count) {
    if (is_cuda_12())
        return edge_data;
    if (edge_data && count)
        memset(edge_data, 0, *count * EDGE_DATA_BYTES);
    return count;
}

static cudaError_t node_type(cudaGraphNode_t handle, enum cudaGraphNodeType *type) {
    const Node *node = object_find(handle, OBJECT_NODE);
    return node ? ANSWER(type, node->operation.type) : cudaErrorInvalidValue;
}

static Node *clone_in(cudaGraphExec_t executable, cudaGraphNode_t node) {
    return graph_find_clone_of(object_find(executable, OBJECT_EXECUTABLE), node);
}

static cudaError_t set_enabled(Node *node, bool enabled) {
    TRY(valid_if(node && node->operation.type <= cudaGraphNodeTypeMemset));
    node->disabled = !enabled;
    return cudaSuccess;
}

static cudaError_t find_in_clone(cudaGraphNode_t *found, cudaGraphNode_t original, cudaGraph_t clone) {
    const Node *node = graph_find_clone_of(graph_find(clone), original);
    return node ? ANSWER(found, object_handle(node)) : cudaErrorInvalidValue;
}

static cudaError_t instantiate_with(cudaGraphExec_t *executable, cudaGraph_t graph,
                                    cudaGraphInstantiateParams *parameters) {
    TRY(valid_if(parameters));
    cudaError_t status = executable_create(executable, graph, parameters->flags);
    parameters->errNode_out = NULL;
    parameters->result_out = status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
    return status;
}

static cudaError_t executable_flags(cudaGraphExec_t handle, unsigned long long *flags) {
    const Graph *graph = object_find(handle, OBJECT_EXECUTABLE);
    return graph ? ANSWER(flags, graph->flags) : cudaErrorInvalidValue;
}

// clang-format off
BOTH(cudaGraphCreate, cuGraphCreate, CONTEXT, (cudaGraph_t *graph, unsigned flags), graph_create(graph, flags))
BOTH(cudaGraphClone, cuGraphClone, CONTEXT, (cudaGraph_t *clone, cudaGraph_t graph), graph_clone(clone, graph))
BOTH(cudaGraphDestroy, cuGraphDestroy, CONTEXT, (cudaGraph_t graph), object_destroy_handle(graph, OBJECT_GRAPH, cudaErrorInvalidValue))
BOTH(cudaGraphDestroyNode, cuGraphDestroyNode, CONTEXT, (cudaGraphNode_t node), graph_destroy_node(node))
BOTH(cudaGraphNodeGetType, cuGraphNodeGetType, DRIVER, (cudaGraphNode_t node, enum cudaGraphNodeType *type), node_type(node, type))
BOTH(cudaGraphNodeFindInClone, cuGraphNodeFindInClone, DRIVER, (cudaGraphNode_t *found, cudaGraphNode_t original, cudaGraph_t clone), find_in_clone(found, original, clone))
BOTH(cudaGraphGetNodes, cuGraphGetNodes, DRIVER, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count), graph_list_nodes(graph, nodes, count, false))
BOTH(cudaGraphGetRootNodes, cuGraphGetRootNodes, DRIVER, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count), graph_list_nodes(graph, nodes, count, true))
RUNTIME(cudaGraphGetEdges, DRIVER, (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, void *edge_data, size_t *count), graph_list_edges(graph, from, to, count_of(edge_data, count)))
RUNTIME(cudaGraphNodeGetDependencies, DRIVER, (cudaGraphNode_t node, cudaGraphNode_t *nodes, void *edge_data, size_t *count), graph_list_neighbours(node, nodes, count_of(edge_data, count), false))
RUNTIME(cudaGraphNodeGetDependentNodes, DRIVER, (cudaGraphNode_t node, cudaGraphNode_t *nodes, void *edge_data, size_t *count), graph_list_neighbours(node, nodes, count_of(edge_data, count), true))
RUNTIME(cudaGraphAddDependencies, CONTEXT, (cudaGraph_t graph, Nodes from, Nodes to, size_t count_in_12, size_t count), graph_change_edges(graph, from, to, is_cuda_12() ? count_in_12 : count, true))
RUNTIME(cudaGraphRemoveDependencies, CONTEXT, (cudaGraph_t graph, Nodes from, Nodes to, size_t count_in_12, size_t count), graph_change_edges(graph, from, to, is_cuda_12() ? count_in_12 : count, false))
BOTH(cudaGraphAddDependencies_v2, cuGraphAddDependencies_v2, CONTEXT, (cudaGraph_t graph, Nodes from, Nodes to, IGNORED const void *edge_data, size_t count), graph_change_edges(graph, from, to, count, true))

RUNTIME(cudaGraphInstantiate, CONTEXT, (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags), executable_create(executable, graph, flags))
BOTH(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, CONTEXT, (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags), executable_create(executable, graph, flags))
BOTH_STREAMED(cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams, (cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphInstantiateParams *parameters), instantiate_with(executable, graph, parameters))
BOTH(cudaGraphExecGetFlags, cuGraphExecGetFlags, DRIVER, (cudaGraphExec_t executable, unsigned long long *flags), executable_flags(executable, flags))
BOTH(cudaGraphExecUpdate, cuGraphExecUpdate_v2, CONTEXT, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *result), executable_update(executable, graph, result))
BOTH(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled, CONTEXT, (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled), set_enabled(clone_in(executable, node), enabled))
BOTH(cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled, DRIVER, (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *enabled), THEN(valid_if(clone_in(executable, node)), ANSWER(enabled, !clone_in(executable, node)->disabled)))
BOTH(cudaGraphExecDestroy, cuGraphExecDestroy, CONTEXT, (cudaGraphExec_t executable), THEN(capture_forbid_unsafe_call(), object_destroy_handle(executable, OBJECT_EXECUTABLE, cudaErrorInvalidValue)))
BOTH_STREAMED(cudaGraphUpload, cuGraphUpload, (cudaGraphExec_t executable, cudaStream_t stream), THEN(capture_forbid_stream(stream), executable_upload(executable, stream)))
BOTH_STREAMED(cudaGraphLaunch, cuGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), executable_launch(executable, stream))
// clang-format on
