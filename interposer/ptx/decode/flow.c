/* A warp always runs its lanes that are furthest behind, and joins those that reach the same operation. They meet at
 * the end of a branch or a loop only if that comes after all its parts, which nvcc's own order does not promise. So
 * blocks are sorted such that only a loop's way back leads upwards, and a loop is finished before what follows it. */
#include "interposer/ptx/decode/draft.h"

#include <string.h>

static bool leaves_block(const Instruction *instruction) {
    return instruction->form && has_trait(instruction, TRAIT_JUMPS | TRAIT_ENDS);
}

static bool falls_through(const Instruction *instruction) {
    return !leaves_block(instruction) || instruction->guard.kind;
}

static void add_edge(Flow *flow, Arena *arena, uint32_t from, uint32_t instruction) {
    uint32_t to = flow->block_at[instruction];
    PUSH(arena, flow->blocks.items[from].successors, to);
    PUSH(arena, flow->blocks.items[to].predecessors, from);
}

Flow flow_of(const Draft *draft) {
    Flow flow = {.block_at = NEW(draft->scratch, uint32_t, draft->code.count + 1)};
    uint32_t *begins = flow.block_at;
    for (uint32_t i = 0; i < draft->code.count; i++) {
        const Instruction *instruction = &draft->code.items[i];
        begins[i + 1] |= leaves_block(instruction);
        for (uint32_t k = 0; k < instruction->term_count; k++)
            if (instruction->terms[k].kind == TERM_LABEL)
                begins[instruction->terms[k].index] = true;
    }
    for (uint32_t i = 0; i < draft->code.count; i++) {
        if (i == 0 || begins[i])
            PUSH(draft->scratch, flow.blocks, (Basic){.start = i});
        flow.block_at[i] = flow.blocks.count - 1;
        flow.blocks.items[flow.blocks.count - 1].end = i + 1;
    }
    for (uint32_t block = 0; block < flow.blocks.count; block++) {
        uint32_t end = flow.blocks.items[block].end;
        const Instruction *last = &draft->code.items[end - 1];
        if (falls_through(last) && end < draft->code.count)
            add_edge(&flow, draft->scratch, block, end);
        for (uint32_t k = 0; k < last->term_count; k++)
            if (last->terms[k].kind == TERM_LABEL)
                add_edge(&flow, draft->scratch, block, last->terms[k].index);
    }
    return flow;
}

typedef struct {
    uint32_t entered, left; /* when the search did; 0 for a block that is never reached */
    uint32_t next_edge;
    uint32_t depth; /* of loops */
    uint32_t loop;  /* the last header that claimed it, plus one */
    uint32_t waits_for;
    uint32_t new_start;
} Node;

typedef struct {
    Flow flow;
    Node *nodes;
    uint32_t *stack; /* with room for every block */
} Graph;

static void search(const Graph *graph) {
    uint32_t time = 1, height = 1;
    graph->stack[0] = 0;
    graph->nodes[0].entered = time++;
    while (height) {
        const Basic *block = &graph->flow.blocks.items[graph->stack[height - 1]];
        Node *node = &graph->nodes[graph->stack[height - 1]];
        if (node->next_edge == block->successors.count) {
            node->left = time++;
            height--;
            continue;
        }
        uint32_t next = block->successors.items[node->next_edge++];
        if (!graph->nodes[next].entered) {
            graph->nodes[next].entered = time++;
            graph->stack[height++] = next;
        }
    }
}

static bool descends_from(const Node *node, const Node *ancestor) {
    return node->entered >= ancestor->entered && node->left <= ancestor->left;
}

/* A loop is its header and those of its descendants that lead back to it. */
static void deepen_loop(const Graph *graph, uint32_t header) {
    Node *head = &graph->nodes[header];
    uint32_t height = 1;
    for (graph->stack[0] = header; height;) {
        const Basic *block = &graph->flow.blocks.items[graph->stack[--height]];
        EACH (before, block->predecessors) {
            Node *node = &graph->nodes[*before];
            if (!descends_from(node, head) || node->loop == header + 1)
                continue;
            node->loop = header + 1;
            node->depth++;
            if (*before != header)
                graph->stack[height++] = *before;
        }
    }
}

static bool leads_forwards(const Graph *graph, uint32_t from, uint32_t to) {
    return graph->nodes[from].entered && !descends_from(&graph->nodes[from], &graph->nodes[to]);
}

static bool comes_first(const Graph *graph, uint32_t one, uint32_t other) {
    return graph->nodes[one].depth != graph->nodes[other].depth ? graph->nodes[one].depth > graph->nodes[other].depth
                                                                : one < other;
}

/* Gives the number of blocks in `order`. */
static uint32_t sort_blocks(const Graph *graph, uint32_t *order) {
    enum { CANDIDATES = 64 }; /* keeps the time linear */
    for (uint32_t block = 0; block < graph->flow.blocks.count; block++) {
        if (graph->nodes[block].entered)
            deepen_loop(graph, block);
        EACH (next, graph->flow.blocks.items[block].successors)
            graph->nodes[*next].waits_for += leads_forwards(graph, block, *next);
    }
    uint32_t *ready = graph->stack, ready_count = 1, count = 0;
    for (ready[0] = 0; ready_count;) {
        uint32_t best = ready_count - 1;
        for (uint32_t i = ready_count > CANDIDATES ? ready_count - CANDIDATES : 0; i < ready_count; i++)
            best = comes_first(graph, ready[i], ready[best]) ? i : best;
        uint32_t block = order[count++] = ready[best];
        ready[best] = ready[--ready_count];
        EACH (next, graph->flow.blocks.items[block].successors)
            if (leads_forwards(graph, block, *next) && --graph->nodes[*next].waits_for == 0)
                ready[ready_count++] = *next;
    }
    return count;
}

/* Keeps a block's way out the same when `following`, which is an old instruction's index, comes next. */
static void end_block(Draft *draft, Decoder *decoder, const Instruction *last, uint32_t end, uint32_t following) {
    Instruction *copy = last->form ? &draft->code.items[draft->code.count - 1] : NULL;
    bool jumps_on = copy && instruction_is(copy, "bra") && copy->terms[0].index == following;
    if (jumps_on && !copy->guard.kind) {
        draft->code.count--;
    } else if (jumps_on) {
        copy->guard.is_negated = !copy->guard.is_negated;
        copy->terms[0].index = end;
    } else if (falls_through(last) && end != following) {
        Statement jump = {{"bra", strlen("bra")}, .terms = &(Term){TERM_LABEL, .index = end}, .term_count = 1};
        PUSH(draft->scratch, draft->code, instruction_decode(decoder, &jump));
    }
}

void flow_arrange(Draft *draft, Decoder *decoder) {
    Graph graph = {.flow = flow_of(draft)};
    const Basic *blocks = graph.flow.blocks.items;
    if (!blocks)
        return;
    graph.nodes = NEW(draft->scratch, Node, graph.flow.blocks.count);
    graph.stack = NEW(draft->scratch, uint32_t, graph.flow.blocks.count);
    uint32_t *order = NEW(draft->scratch, uint32_t, graph.flow.blocks.count);
    search(&graph);
    uint32_t count = sort_blocks(&graph, order);

    const Instruction *old = draft->code.items;
    draft->code.capacity = draft->code.count + count;
    draft->code.items = NEW(draft->scratch, Instruction, draft->code.capacity);
    draft->code.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Basic *block = &blocks[order[i]];
        graph.nodes[order[i]].new_start = draft->code.count;
        for (uint32_t at = block->start; at < block->end; at++)
            if (old[at].form)
                PUSH(draft->scratch, draft->code, old[at]);
        end_block(draft, decoder, &old[block->end - 1], block->end,
                  i + 1 < count ? blocks[order[i + 1]].start : UINT32_MAX);
    }
    EACH (instruction, draft->code)
        for (uint32_t k = 0; k < instruction->term_count; k++)
            if (instruction->terms[k].kind == TERM_LABEL)
                instruction->terms[k].index = graph.nodes[graph.flow.block_at[instruction->terms[k].index]].new_start;
}
