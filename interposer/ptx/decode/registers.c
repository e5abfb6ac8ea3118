/* PTX has thousands of registers in a function, of which few are live at once. Sharing places keeps a warp's frame in
 * the processor's cache. A register holds its place from the first to the last instruction at which it may be live.
 * Lanes at different instructions do not disturb each other, since a place only ever holds one class of register. */
#include "interposer/ptx/decode/draft.h"

typedef struct {
    uint32_t first, last;    /* instructions, from 1; 0 for a register that is never named */
    uint32_t last_block;     /* that has set it for certain, or read it first, plus one */
    ARRAY(uint32_t) exposed; /* blocks that may read it before they set it */
    ARRAY(uint32_t) setters;
    bool is_read, is_unset;
    Operand operand;
    uint32_t next_starting, next_ending; /* at the same instruction, plus one */
} Life;

typedef struct {
    Draft *draft;
    Flow flow;
    Life *lives;
} Lives;

static void cover(Life *life, uint32_t instruction) {
    life->first = life->first ? (uint32_t)least(life->first, instruction + 1) : instruction + 1;
    life->last = (uint32_t)greatest(life->last, instruction + 1);
}

static void note_term(const Lives *all, const Term *term, uint32_t at, bool reads, bool sets) {
    if (term->kind != TERM_REGISTER)
        return;
    Life *life = &all->lives[term->index];
    uint32_t block = all->flow.block_at[at];
    cover(life, at);
    life->is_read |= reads;
    if (life->last_block == block + 1 || (!reads && !sets))
        return;
    life->last_block = block + 1;
    if (reads)
        PUSH(all->draft->scratch, life->exposed, block);
    else
        PUSH(all->draft->scratch, life->setters, block);
}

static void note_terms(const Lives *all) {
    for (uint32_t at = 0; at < all->draft->code.count; at++) {
        const Instruction *instruction = &all->draft->code.items[at];
        note_term(all, &instruction->guard, at, true, false);
        for (uint32_t k = instruction->term_count; k-- > 0;)
            note_term(all, &instruction->terms[k], at, k >= instruction->result_count, !instruction->guard.kind);
    }
}

/* Walks back from each block that reads the register to those that set it. `marks` has the last register that did. */
static void extend(const Lives *all, uint32_t index, uint32_t *marks, uint32_t *stack) {
    Life *life = &all->lives[index];
    uint32_t height = 0;
    EACH (block, life->setters)
        marks[*block] = index + 1;
    EACH (block, life->exposed)
        marks[stack[height++] = *block] = index + 1;
    while (height) {
        const Basic *block = &all->flow.blocks.items[stack[--height]];
        cover(life, block->start);
        life->is_unset |= block->start == 0;
        EACH (before, block->predecessors) {
            cover(life, all->flow.blocks.items[*before].end - 1);
            if (marks[*before] != index + 1)
                marks[stack[height++] = *before] = index + 1;
        }
    }
}

static void assign(const Lives *all, Routine *routine) {
    const Draft *draft = all->draft;
    uint32_t *starting = NEW(draft->scratch, uint32_t, draft->code.count + 1);
    uint32_t *ending = NEW(draft->scratch, uint32_t, draft->code.count + 1);
    for (uint32_t index = 0; index < draft->body.registers.count; index++) {
        Life *life = &all->lives[index];
        life->next_starting = starting[life->first];
        life->next_ending = ending[life->last];
        starting[life->first] = ending[life->last] = index + 1;
    }
    ARRAY(Operand) vacant[HOLDS_MASK / HOLDS_64 + 1] = {0};
    for (uint32_t at = 1; at <= draft->code.count; at++) {
        for (uint32_t next = starting[at]; next; next = all->lives[next - 1].next_starting) {
            Life *life = &all->lives[next - 1];
            Holds holds = holds_of(draft->body.registers.items[next - 1]);
            __auto_type pool = &vacant[holds / HOLDS_64];
            life->operand = pool->count ? pool->items[--pool->count] : routine->frame_bytes | holds;
            routine->frame_bytes = (uint32_t)greatest(routine->frame_bytes, life->operand - holds + holds_bytes(holds));
            if (life->is_unset)
                PUSH(draft->lasting, routine->unset, life->operand);
        }
        for (uint32_t next = ending[at]; next; next = all->lives[next - 1].next_ending)
            PUSH(draft->scratch, vacant[operand_holds(all->lives[next - 1].operand) / HOLDS_64],
                 all->lives[next - 1].operand);
    }
}

static void give_sinks_registers(Draft *draft) {
    EACH (instruction, draft->code) {
        EACH_TERM (term, instruction) {
            if (term->kind != TERM_SINK)
                continue;
            term->kind = TERM_REGISTER;
            term->index = draft->body.registers.count;
            PUSH(draft->scratch, draft->body.registers, term->type);
        }
    }
}

void registers_place(Draft *draft, Routine *routine) {
    give_sinks_registers(draft);
    Lives all = {draft, flow_of(draft), NEW(draft->scratch, Life, draft->body.registers.count)};
    uint32_t *marks = NEW(draft->scratch, uint32_t, all.flow.blocks.count);
    uint32_t *stack = NEW(draft->scratch, uint32_t, all.flow.blocks.count);
    note_terms(&all);
    for (uint32_t index = 0; index < draft->body.registers.count; index++)
        extend(&all, index, marks, stack);
    routine->frame_bytes = FRAME_FIRST;
    assign(&all, routine);
    EACH (instruction, draft->code) {
        instruction->guard.operand = instruction->guard.kind ? all.lives[instruction->guard.index].operand : HOLDS_MASK;
        instruction->is_result_unused = true;
        EACH_TERM (term, instruction) {
            if (term->kind != TERM_REGISTER)
                continue;
            term->operand = all.lives[term->index].operand;
            instruction->is_result_unused &= term >= sources_of(instruction) || !all.lives[term->index].is_read;
        }
    }
}
