/* The order is Bourdoncle's weak topological one, which also copes with a goto into a loop. */
#include "analyzer/ir/flow.h"

#include <string.h>

#define DONE UINT32_MAX

typedef struct {
    GArray **successors;
    uint32_t *number;
    uint32_t numbered;
    GArray *stack;
    GArray *reversed;    /* the order, from its end */
    uint32_t *loop_size; /* by header */
} Ordering;

static void add_successor(GArray *successors, int32_t block) {
    bool is_repeat = successors->len && g_array_index(successors, int32_t, successors->len - 1) == block;
    if (block != IR_NO_BLOCK && !is_repeat)
        g_array_append_val(successors, block);
}

/* What is visited first comes last, so the code keeps its written order. */
static GArray *successors_of(const IrBlock *block) {
    GArray *successors = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (uint32_t i = 0; i < block->instruction_count; i++)
        if (block->instructions[i].opcode == IR_CALL)
            add_successor(successors, block->instructions[i].unwind);
    if (block->exit == IR_BRANCH)
        add_successor(successors, block->otherwise);
    if (block->exit == IR_JUMP || block->exit == IR_BRANCH || block->exit == IR_THROW)
        add_successor(successors, block->next);
    return successors;
}

static uint32_t pop(GArray *stack) {
    uint32_t top = g_array_index(stack, uint32_t, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return top;
}

static uint32_t order_from(Ordering *ordering, uint32_t block) {
    const GArray *successors = ordering->successors[block];
    g_array_append_val(ordering->stack, block);
    uint32_t own = ordering->number[block] = ++ordering->numbered;
    uint32_t head = DONE;
    for (guint i = 0; i < successors->len; i++) {
        uint32_t next = g_array_index(successors, uint32_t, i);
        uint32_t reached = ordering->number[next] ? ordering->number[next] : order_from(ordering, next);
        head = MIN(head, reached);
    }
    if (head < own)
        return head;
    ordering->number[block] = DONE;
    for (uint32_t member = pop(ordering->stack); member != block; member = pop(ordering->stack))
        ordering->number[member] = 0;
    guint before = ordering->reversed->len;
    for (guint i = 0; i < successors->len; i++)
        if (!ordering->number[g_array_index(successors, uint32_t, i)])
            order_from(ordering, g_array_index(successors, uint32_t, i));
    g_array_append_val(ordering->reversed, block);
    if (head == own)
        ordering->loop_size[block] = ordering->reversed->len - before;
    return DONE;
}

static void find_order(Flow *flow, const IrFunction *function, GArray **successors) {
    Ordering ordering = {successors,
                         g_new0(uint32_t, function->block_count),
                         0,
                         g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         g_new0(uint32_t, function->block_count)};
    order_from(&ordering, 0);
    flow->count = ordering.reversed->len;
    flow->order = g_new(uint32_t, flow->count);
    flow->loop_end = g_new0(uint32_t, flow->count);
    flow->position = g_new0(uint32_t, function->block_count);
    for (uint32_t at = 0; at < flow->count; at++) {
        uint32_t block = flow->order[at] = pop(ordering.reversed);
        flow->position[block] = at;
        if (ordering.loop_size[block])
            flow->loop_end[at] = at + ordering.loop_size[block];
    }
    g_free(ordering.number);
    g_free(ordering.loop_size);
    g_array_unref(ordering.stack);
    g_array_unref(ordering.reversed);
}

typedef struct {
    const IrFunction *function;
    uint64_t *used;     /* in the block, before it is assigned */
    uint64_t *assigned; /* in the block */
    uint64_t *exposed;  /* locals whose address goes somewhere */
} Usage;

static void set_bit(uint64_t *set, uint32_t bit) {
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static void use_variable(Usage *usage, uint32_t variable) {
    if (!(usage->assigned[variable / 64] >> (variable % 64) & 1))
        set_bit(usage->used, variable);
}

static void use_operand(Usage *usage, const IrOperand *operand) {
    if (operand->kind == IR_TEMP)
        use_variable(usage, operand->index);
    if (operand->kind == IR_LOCAL)
        set_bit(usage->exposed, usage->function->temp_count + operand->index);
}

static void use_instruction(Usage *usage, const IrInstruction *instruction) {
    const IrFunction *function = usage->function;
    const IrType *type = instruction->a.kind == IR_LOCAL ? function->locals[instruction->a.index].type : NULL;
    bool is_scalar = type && type->kind != IR_TYPE_RECORD && type->kind != IR_TYPE_ARRAY;
    use_operand(usage, &instruction->b);
    for (uint32_t i = 0; i < instruction->argument_count; i++)
        use_operand(usage, &instruction->arguments[i]);
    if (is_scalar && instruction->opcode == IR_LOAD)
        use_variable(usage, function->temp_count + instruction->a.index);
    else if (is_scalar && (instruction->opcode == IR_STORE || instruction->opcode == IR_DECLARE))
        set_bit(usage->assigned, function->temp_count + instruction->a.index);
    else
        use_operand(usage, &instruction->a);
    if (instruction->result != IR_NO_TEMP)
        set_bit(usage->assigned, instruction->result);
}

static bool spread_liveness(Flow *flow, GArray **successors, const uint64_t *assigned) {
    bool changed = false;
    for (uint32_t at = flow->count; at-- > 0;) {
        size_t block = flow->order[at];
        for (guint i = 0; i < successors[block]->len; i++) {
            const uint64_t *after = flow->live + (size_t)g_array_index(successors[block], uint32_t, i) * flow->words;
            for (uint32_t w = 0; w < flow->words; w++) {
                uint64_t *live = &flow->live[block * flow->words + w];
                uint64_t added = after[w] & ~assigned[block * flow->words + w] & ~*live;
                changed = changed || added;
                *live |= added;
            }
        }
    }
    return changed;
}

static void find_liveness(Flow *flow, const IrFunction *function, GArray **successors) {
    size_t words = flow->words = (function->temp_count + function->local_count) / 64 + 1;
    flow->live = g_new0(uint64_t, words * function->block_count);
    flow->held = g_new0(uint64_t, words * function->block_count);
    g_autofree uint64_t *exposed = g_new0(uint64_t, words);
    for (uint32_t b = 0; b < function->block_count; b++) {
        Usage usage = {function, flow->live + b * words, flow->held + b * words, exposed};
        for (uint32_t i = 0; i < function->blocks[b].instruction_count; i++)
            use_instruction(&usage, &function->blocks[b].instructions[i]);
        use_operand(&usage, &function->blocks[b].value);
    }
    while (spread_liveness(flow, successors, flow->held))
        continue;
    for (size_t w = 0; w < words * function->block_count; w++)
        flow->held[w] = (flow->held[w] | flow->live[w]) & ~exposed[w % words];
}

static Flow *flow_find(const IrFunction *function, bool with_liveness) {
    Flow *flow = g_new0(Flow, 1);
    g_autoptr(GPtrArray) successors = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t b = 0; b < function->block_count; b++)
        g_ptr_array_add(successors, successors_of(&function->blocks[b]));
    find_order(flow, function, (GArray **)successors->pdata);
    if (with_liveness)
        find_liveness(flow, function, (GArray **)successors->pdata);
    return flow;
}

Flow *flow_new(const IrFunction *function) {
    return flow_find(function, true);
}

Flow *flow_new_order(const IrFunction *function) {
    return flow_find(function, false);
}

void flow_free(Flow *flow) {
    g_free(flow->order);
    g_free(flow->position);
    g_free(flow->loop_end);
    g_free(flow->live);
    g_free(flow->held);
    g_free(flow);
}
