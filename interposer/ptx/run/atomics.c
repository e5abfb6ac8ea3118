/* Atomic operations. On global memory they are the processor's own, since other cores and the host may be at work
 * there. */
#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/compute/integers.h"
#include "interposer/ptx/machine/written.h"
#include "interposer/ptx/run/memory.h"
#include "interposer/ptx/watch/footprint.h"
#include "interposer/ptx/watch/incidents.h"
#include "interposer/ptx/watch/order.h"
#include "interposer/ptx/watch/races.h"
#include "interposer/ptx/watch/taint.h"

/* In global memory the card flushes subnormal floats. */
static uint64_t combine_reals(const Instruction *instruction, uint64_t old, uint64_t operand, bool is_shared) {
    Type type = instruction->types[0], element = type_element(type);
    bool flushes = type == TYPE_F32 && !is_shared;
    uint64_t result = 0;
    for (unsigned shift = 0; shift < type_bits(type); shift += type_bits(element)) {
        double a = real_decode(element, flushes ? real_flush(type, old) : old >> shift);
        double b = real_decode(element, flushes ? real_flush(type, operand) : operand >> shift);
        uint64_t sum = real_encode(element, a + b, ROUND_NEAREST, false);
        result |= (flushes ? real_flush(type, sum) : sum) << shift;
    }
    return result;
}

static uint64_t combine(const Instruction *instruction, uint64_t old, uint64_t b, uint64_t c, bool is_shared) {
    Type type = instruction->types[0];
    if (has(instruction, WORD_add))
        return type_is_real(type) ? combine_reals(instruction, old, b, is_shared) : old + b;
    if (has(instruction, WORD_min) || has(instruction, WORD_max))
        return (integer_value(type, old) < integer_value(type, b)) == has(instruction, WORD_min) ? old : b;
    return has(instruction, WORD_cas)   ? (old == b ? c : old)
           : has(instruction, WORD_inc) ? (old >= b ? 0 : old + 1)
           : has(instruction, WORD_dec) ? (old == 0 || old > b ? b : old - 1)
           : has(instruction, WORD_and) ? old & b
           : has(instruction, WORD_or)  ? old | b
           : has(instruction, WORD_xor) ? old ^ b
                                        : b;
}

#define UPDATE(Word)                                                                                                   \
    __extension__({                                                                                                    \
        Word *word = (Word *)place, old = __atomic_load_n(word, __ATOMIC_RELAXED);                                     \
        if (is_private)                                                                                                \
            *word = (Word)combine(instruction, old, b, c, is_shared);                                                  \
        else                                                                                                           \
            while (!__atomic_compare_exchange_n(word, &old, (Word)combine(instruction, old, b, c, is_shared), true,    \
                                                __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                                   \
                continue;                                                                                              \
        old;                                                                                                           \
    })

static uint64_t update(const Instruction *instruction, char *place, uint64_t b, uint64_t c, bool is_shared,
                       bool is_private) {
    unsigned bytes = type_bytes(instruction->types[0]);
    return bytes == 2 ? UPDATE(uint16_t) : bytes == 4 ? UPDATE(uint32_t) : UPDATE(uint64_t);
}

typedef struct {
    _Alignas(32) uint64_t b[LANES], c[LANES], old[LANES];
} Operands;

static void count_up(const Span *span, Operands *operands, bool is_private) {
    char *base = span->view->bytes + span->origin;
    EACH_LANE (lane, span->lanes) {
        uint32_t *word = (uint32_t *)(base + span->offsets[lane]), step = (uint32_t)operands->b[lane];
        operands->old[lane] = is_private ? (*word += step) - step : __atomic_fetch_add(word, step, __ATOMIC_SEQ_CST);
    }
}

/* The host reaches only memory whose bytes are at its address. */
static void update_span(Warp *warp, const Span *span, Operands *operands, unsigned element) {
    const Instruction *instruction = span->instruction;
    const View *view = span->view;
    Type type = instruction->types[0];
    bool is_private = view->is_shared || (!warp->block->launch->is_parallel && (uintptr_t)view->bytes != view->start);
    if (has(instruction, WORD_add) && (type == TYPE_U32 || type == TYPE_S32) && span->bytes == 4) {
        count_up(span, operands, is_private);
        return;
    }
    EACH_LANE (lane, span->lanes)
        operands->old[lane] = update(instruction, span_bytes(span, lane) + element * type_bytes(type),
                                     operands->b[lane], operands->c[lane], view->is_shared, is_private);
}

/* Nothing says which bytes of a widened one's word are meant, and the others may be unwritten or another thread's. */
static void watch(Warp *warp, const Span *span) {
    Mask unwritten = written_lacks(span);
    if (span->instruction->is_widened) {
        written_add(span, unwritten);
        return;
    }
    if (unwritten || warp->tainted_registers)
        taint_note_atomic(warp, span, unwritten);
    if (span->view->is_watched)
        races_update(warp, span);
    if (span->view->leaves_footprint)
        footprint_add(span, DEED_UPDATES);
}

static void carry_out(Warp *warp, const Span *span) {
    const Instruction *instruction = span->instruction;
    const Term *sources = sources_of(instruction);
    bool answers = !instruction->is_result_unused;
    Operands operands;
    /* Its own stamp comes before its release, so that whoever sees its effect is ordered after it. */
    watch(warp, span);
    order_release(warp, !span->view->is_shared);
    for (unsigned i = 0; i < element_count(instruction); i++) {
        term_read(warp, &sources[1 + i], operands.b);
        if (has(instruction, WORD_cas))
            term_read(warp, &sources[2], operands.c);
        update_span(warp, span, &operands, i);
        if (answers) {
            term_write(warp, &instruction->terms[i], operands.old, span->lanes);
            warp_note_poll(warp, operands.old, span->lanes);
        }
    }
    if (!answers)
        return;
    ALL (lane)
        operands.c[lane] = span->offsets[lane];
    warp_note_poll(warp, operands.c, span->lanes);
    order_acquire(warp, !span->view->is_shared);
    if (!has(instruction, WORD_add) || !operands.b[first_lane(span->lanes)])
        footprint_flag(span, DEED_POLLS);
}

static const Op *run_atomic(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = element_count(instruction) * type_bytes(instruction->types[0]);
    Span span;
    if (span_at_once(warp, op, lanes, bytes, &span)) {
        carry_out(warp, &span);
        return op + 1;
    }
    Access access;
    access_begin(&access, instruction, lanes, bytes);
    addresses_read(warp, sources_of(instruction), instruction->space, access.addresses);
    for (uint32_t i = 0; i < instruction->result_count; i++)
        if (instruction->terms[i].operand != op->b && instruction->terms[i].operand != op->c)
            term_write(warp, &instruction->terms[i], (uint64_t[LANES]){0}, lanes);
    for (Mask rest = lanes; memory_next_span(warp, &access, DEED_UPDATES, &rest, &span);) {
        if (span.view)
            carry_out(warp, &span);
        else
            incident_fault(warp, instruction, first_lane(span.lanes), PTX_ILLEGAL_ADDRESS,
                           "makes an atomic operation on local memory");
    }
    return op + 1;
}

static bool has_its_operands(const Instruction *instruction) {
    const Term *first;
    unsigned count = element_count(instruction), bytes = count * type_bytes(instruction->types[0]);
    bool is_real = type_is_real(instruction->types[0]);
    return bytes >= 2 && bytes <= WIDEST_ACCESS && (!is_real || has(instruction, WORD_add)) &&
           instruction_operand(instruction, instruction->result_count ? 2 : 1, &first) == count &&
           (!instruction->result_count || instruction->result_count == count) &&
           (!has(instruction, WORD_cas) || source_count(instruction) >= 3);
}

#define COMMON                                                                                                         \
    "b16 b32 b64 u32 u64 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64 v2 v4 noftz global shared shared::cta shared::cluster " \
    "relaxed release cta cluster gpu sys add inc dec min max and or xor "
#define ATOMIC .run = run_atomic, .traits = TRAIT_READS | TRAIT_WRITES, .accepts = has_its_operands

const Form atomic_forms[] = {
    {"atom.cas", COMMON "acquire acq_rel", "t=att", ATOMIC},
    {"atom", COMMON "acquire acq_rel exch", "T=aT?l", ATOMIC},
    {"red", COMMON, "aT?l", ATOMIC},
    {0},
};
