/* A graph is nodes, each an operation and the nodes before it. An executable graph is a sorted clone, and launching it
 * queues its operations one after another, which is one of the orders that a real card may choose. */
#ifndef INTERPOSER_SIMULATOR_CORE_GRAPHS_H
#define INTERPOSER_SIMULATOR_CORE_GRAPHS_H

#include "interposer/simulator/core/operation.h"
#include "interposer/simulator/core/work.h"

typedef struct {
    Object object;
    List nodes;               /* of Node */
    unsigned long long flags; /* of an executable graph */
    Ticket last_launch;       /* which its next one follows */
} Graph;

typedef struct {
    Object object;
    Graph *graph;
    Operation operation; /* owns a kernel's arguments, and a child graph */
    List before;         /* handles */
    cudaGraphNode_t original;
    bool disabled;
    GraphPlace place; /* but for the origin, only in a sorted clone, where the serial is its position */
    uint64_t visit;
    void *twin; /* scratch space for cloning */
} Node;

Graph *graph_find(cudaGraph_t handle);
cudaError_t graph_create(cudaGraph_t *handle, unsigned flags);
cudaError_t graph_clone(cudaGraph_t *clone, cudaGraph_t handle);
/* A clone whose nodes come after those that they depend on; NULL if there is a cycle. */
Graph *graph_sorted_clone(const Graph *graph, ObjectKind kind);
Node *graph_find_clone_of(const Graph *clone, cudaGraphNode_t original);

cudaError_t graph_check_nodes(cudaGraph_t handle, const cudaGraphNode_t *nodes, size_t count);
cudaError_t graph_add_node(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *before, size_t count,
                           const Operation *operation);
cudaError_t graph_destroy_node(cudaGraphNode_t handle);
cudaError_t graph_change_edges(cudaGraph_t handle, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count,
                               bool add);
/* Whether each of `nodes` is one of `ends` or comes before one. */
bool graph_leads_to(const List *nodes, const List *ends);

/* These fill an array of `*count` places, or with no array only count. */
cudaError_t graph_list_nodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count, bool roots_only);
cudaError_t graph_list_edges(cudaGraph_t handle, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count);
cudaError_t graph_list_neighbours(cudaGraphNode_t handle, cudaGraphNode_t *nodes, size_t *count, bool later);

/* Finds a node of this type or, given an executable graph, its clone there. */
cudaError_t node_find(Node **node, cudaGraphExec_t executable, cudaGraphNode_t handle, enum cudaGraphNodeType type);
void node_set_operation(Node *node, const Operation *operation);

cudaError_t executable_create(cudaGraphExec_t *executable, cudaGraph_t handle, unsigned long long flags);
cudaError_t executable_update(cudaGraphExec_t executable, cudaGraph_t handle, cudaGraphExecUpdateResultInfo *result);
cudaError_t executable_launch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t executable_upload(cudaGraphExec_t executable, cudaStream_t stream);

#endif
