/* Building, changing and reading graphs. Edges are stored at their later end. */
#include "interposer/simulator/core/graphs.h"

#include "interposer/simulator/core/execution.h"
#include "interposer/simulator/core/kernels.h"

#include <stdlib.h>

static uint64_t last_visit;

static Node *find_node(const void *handle) {
    return object_find(handle, OBJECT_NODE);
}

Graph *graph_find(cudaGraph_t handle) {
    return object_find(handle, OBJECT_GRAPH);
}

static void release_operation(const Operation *operation) {
    if (operation->type == cudaGraphNodeTypeKernel)
        free(operation->kernel.kernelParams);
    else if (operation->type == cudaGraphNodeTypeGraph)
        object_destroy_handle(operation->child, OBJECT_GRAPH, cudaSuccess);
}

void node_set_operation(Node *node, const Operation *operation) {
    Operation previous = node->operation;
    node->operation = *operation;
    if (operation->type == cudaGraphNodeTypeKernel) {
        node->operation.kernel.kernelParams = kernel_copy_arguments(&operation->kernel);
        node->operation.kernel.extra = NULL;
    } else if (operation->type == cudaGraphNodeTypeGraph && graph_clone(&node->operation.child, operation->child)) {
        node->operation.child = NULL;
    }
    release_operation(&previous);
}

static void dispose_node(void *object) {
    Node *node = object;
    release_operation(&node->operation);
    list_clear(&node->before);
}

static void dispose_graph(void *object) {
    Graph *graph = object;
    for (size_t i = 0; i < graph->nodes.count; i++)
        object_destroy(graph->nodes.items[i]);
    list_clear(&graph->nodes);
}

static Node *new_node(Graph *graph, const Operation *operation) {
    Node *node = object_create(OBJECT_NODE, sizeof *node, NULL, dispose_node);
    node->graph = graph;
    node_set_operation(node, operation);
    list_append(&graph->nodes, node);
    return node;
}

cudaError_t graph_create(cudaGraph_t *handle, unsigned flags) {
    TRY(valid_if(handle && flags == 0));
    *handle = object_handle(object_create(OBJECT_GRAPH, sizeof(Graph), NULL, dispose_graph));
    return cudaSuccess;
}

static void note_dependency(GraphPlace *place, const GraphPlace *before) {
    uint64_t gap = place->serial - before->serial - 1;
    if (gap < 64)
        place->unordered &= ~((~before->unordered << 1 | 1) << gap);
}

/* What a node waits for by an event or in the host's code is not followed, so it may be any earlier node. */
static GraphPlace place_without_dependencies(const Node *node, size_t position) {
    bool may_wait = node->operation.type == cudaGraphNodeTypeWaitEvent || node->operation.type == cudaGraphNodeTypeHost;
    return (GraphPlace){position, may_wait ? 0 : UINT64_MAX, node->place.origin};
}

static bool clone_if_ready(Graph *clone, Node *node) {
    for (size_t i = 0; i < node->before.count; i++)
        if (!find_node(node->before.items[i])->twin)
            return false;
    Node *twin = new_node(clone, &node->operation);
    twin->original = object_handle(node);
    twin->place = place_without_dependencies(node, clone->nodes.count - 1);
    for (size_t i = 0; i < node->before.count; i++) {
        list_append(&twin->before, find_node(node->before.items[i])->twin);
        note_dependency(&twin->place, &find_node(twin->before.items[i])->place);
    }
    node->twin = object_handle(twin);
    return true;
}

Graph *graph_sorted_clone(const Graph *graph, ObjectKind kind) {
    Graph *clone = object_create(kind, sizeof *clone, NULL, dispose_graph);
    Node **nodes = (Node **)graph->nodes.items;
    for (size_t i = 0; i < graph->nodes.count; i++)
        nodes[i]->twin = NULL;
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < graph->nodes.count; i++)
            progress |= !nodes[i]->twin && clone_if_ready(clone, nodes[i]);
    }
    if (clone->nodes.count == graph->nodes.count)
        return clone;
    object_destroy(clone);
    return NULL;
}

cudaError_t graph_clone(cudaGraph_t *clone, cudaGraph_t handle) {
    TRY(valid_if(clone && graph_find(handle)));
    *clone = object_handle(graph_sorted_clone(graph_find(handle), OBJECT_GRAPH));
    return valid_if(*clone);
}

Node *graph_find_clone_of(const Graph *clone, cudaGraphNode_t original) {
    for (size_t i = 0; clone && original && i < clone->nodes.count; i++) {
        Node *node = clone->nodes.items[i];
        if (node->original == original)
            return node;
    }
    return NULL;
}

cudaError_t graph_check_nodes(cudaGraph_t handle, const cudaGraphNode_t *nodes, size_t count) {
    const Graph *graph = graph_find(handle);
    TRY(valid_if(graph && (nodes || count == 0)));
    for (size_t i = 0; i < count; i++)
        TRY(valid_if(find_node(nodes[i]) && find_node(nodes[i])->graph == graph));
    return cudaSuccess;
}

cudaError_t graph_add_node(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *before, size_t count,
                           const Operation *operation) {
    TRY(valid_if(node));
    TRY(graph_check_nodes(handle, before, count));
    Node *added = new_node(graph_find(handle), operation);
    added->place.origin = execution_origin();
    list_merge(&added->before, (void *const *)before, count);
    *node = object_handle(added);
    return cudaSuccess;
}

cudaError_t graph_destroy_node(cudaGraphNode_t handle) {
    Node *node = find_node(handle);
    TRY(valid_if(node));
    List *nodes = &node->graph->nodes;
    list_remove(nodes, node);
    for (size_t i = 0; i < nodes->count; i++)
        list_remove(&((Node *)nodes->items[i])->before, handle);
    object_destroy(node);
    return cudaSuccess;
}

cudaError_t graph_change_edges(cudaGraph_t handle, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count,
                               bool add) {
    TRY(graph_check_nodes(handle, from, count));
    TRY(graph_check_nodes(handle, to, count));
    for (size_t i = 0; i < count; i++) {
        List *before = &find_node(to[i])->before;
        TRY(valid_if(from[i] != to[i] && list_has(before, from[i]) != add));
        if (add)
            list_append(before, from[i]);
        else
            list_remove(before, from[i]);
    }
    return cudaSuccess;
}

bool graph_leads_to(const List *nodes, const List *ends) {
    List unvisited = {0};
    list_merge(&unvisited, ends->items, ends->count);
    last_visit++;
    while (unvisited.count) {
        Node *node = find_node(unvisited.items[--unvisited.count]);
        if (!node || node->visit == last_visit)
            continue;
        node->visit = last_visit;
        for (size_t i = 0; i < node->before.count; i++)
            list_append(&unvisited, node->before.items[i]);
    }
    list_clear(&unvisited);
    for (size_t i = 0; i < nodes->count; i++)
        if (find_node(nodes->items[i]) && find_node(nodes->items[i])->visit != last_visit)
            return false;
    return true;
}

/* Consumes `found`. Places left over become NULL. */
static cudaError_t hand_over(List *found, cudaGraphNode_t *nodes, size_t *count) {
    for (size_t i = 0; nodes && count && i < *count; i++)
        nodes[i] = i < found->count ? found->items[i] : NULL;
    if (count && (!nodes || found->count < *count))
        *count = found->count;
    list_clear(found);
    return valid_if(count);
}

cudaError_t graph_list_nodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count, bool roots_only) {
    const Graph *graph = graph_find(handle);
    TRY(valid_if(graph));
    List found = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!roots_only || ((const Node *)graph->nodes.items[i])->before.count == 0)
            list_append(&found, object_handle(graph->nodes.items[i]));
    return hand_over(&found, nodes, count);
}

cudaError_t graph_list_edges(cudaGraph_t handle, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    const Graph *graph = graph_find(handle);
    TRY(valid_if(graph && count && !from == !to));
    List earlier = {0}, later = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        for (size_t k = 0; k < node->before.count; k++) {
            list_append(&earlier, node->before.items[k]);
            list_append(&later, object_handle(node));
        }
    }
    size_t places = *count;
    hand_over(&earlier, from, &places);
    return hand_over(&later, to, count);
}

cudaError_t graph_list_neighbours(cudaGraphNode_t handle, cudaGraphNode_t *nodes, size_t *count, bool later) {
    const Node *node = find_node(handle);
    TRY(valid_if(node));
    List found = {0};
    if (!later)
        list_merge(&found, node->before.items, node->before.count);
    for (size_t i = 0; later && i < node->graph->nodes.count; i++)
        if (list_has(&((const Node *)node->graph->nodes.items[i])->before, handle))
            list_append(&found, object_handle(node->graph->nodes.items[i]));
    return hand_over(&found, nodes, count);
}

cudaError_t node_find(Node **node, cudaGraphExec_t executable, cudaGraphNode_t handle, enum cudaGraphNodeType type) {
    *node = executable ? graph_find_clone_of(object_find(executable, OBJECT_EXECUTABLE), handle) : find_node(handle);
    return valid_if(*node && (*node)->operation.type == type);
}
