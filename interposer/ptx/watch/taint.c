/* An instruction that only moves bits is run a second time, on the bits that say which are unwritten. Any other makes
 * its whole result computed from them. A computed value counts when it is stored in global memory; in shared memory it
 * keeps its origin, since libraries work on the unused end of a tile and then drop it. */
#include "interposer/ptx/watch/taint.h"

#include "interposer/ptx/machine/written.h"
#include "interposer/ptx/watch/incidents.h"

static Taint *taint_of(const Warp *warp, const Term *term) {
    const Frame *frame = warp->frame;
    return term->kind == TERM_REGISTER && frame->taints ? frame->taints[term->operand / OPERAND_UNIT] : NULL;
}

static Mask tainted_lanes(const Warp *warp, const Term *term) {
    const Taint *taint = taint_of(warp, term);
    return taint ? taint->lanes : 0;
}

static uint64_t tainted_bits(const Warp *warp, const Term *term, unsigned lane) {
    return tainted_lanes(warp, term) >> lane & 1 ? type_extend(term->type, taint_of(warp, term)->bits[lane]) : 0;
}

static void clear(Warp *warp, const Term *term, Mask lanes) {
    Taint *taint = taint_of(warp, term);
    if (taint && taint->lanes && !(taint->lanes &= ~lanes))
        warp->tainted_registers--;
}

static void set(Warp *warp, const Term *term, unsigned lane, uint64_t bits, Origin origin) {
    Frame *frame = warp->frame;
    if (!(bits = type_extend(term->type, bits)))
        return;
    if (!frame->taints)
        frame->taints = heap_take(frame->capacity / OPERAND_UNIT * sizeof(Taint *));
    Taint **taint = &frame->taints[term->operand / OPERAND_UNIT];
    *taint = *taint ? *taint : heap_take(sizeof(Taint));
    if (!(*taint)->lanes && warp->tainted_registers++ == 0)
        warp->stop = NULL;
    (*taint)->lanes |= lane_bit(lane);
    (*taint)->bits[lane] = bits;
    (*taint)->origins[lane] = origin;
}

void taint_drop_frame(Warp *warp, Frame *frame) {
    for (Taint **taint = frame->taints; taint < frame->taints + frame->capacity / OPERAND_UNIT; taint++) {
        warp->tainted_registers -= *taint && (*taint)->lanes;
        heap_give(*taint);
    }
    heap_give(frame->taints);
    frame->taints = NULL;
}

static void report(Warp *warp, const Instruction *use, unsigned lane, Origin origin, const char *how) {
    Block *block = warp->block;
    Witness reader = {block->launch->kernel->sites.items[origin.site - 1], NULL, block->index, origin.thread,
                      DEED_READS};
    reader.frame = reader.instruction == use ? warp->frame : NULL;
    incident_report(warp, &(Report){INCIDENT_UNWRITTEN, reader, witness_of(warp, use, lane), origin.address,
                                    origin.bytes, view_find(warp, origin.address), .text = how});
}

static void report_term(Warp *warp, const Instruction *instruction, const Term *term, Mask lanes, const char *how) {
    EACH_LANE (lane, lanes & tainted_lanes(warp, term)) {
        if (tainted_bits(warp, term, lane)) {
            report(warp, instruction, lane, taint_of(warp, term)->origins[lane], how);
            clear(warp, term, lanes);
            return;
        }
    }
}

static uint32_t moved_sources(const Instruction *instruction) {
    return has_trait(instruction, TRAIT_MOVES_ONE)   ? 1
           : has_trait(instruction, TRAIT_MOVES_TWO) ? 2
           : has_trait(instruction, TRAIT_MOVES_ALL) ? source_count(instruction)
                                                     : 0;
}

typedef struct {
    uint64_t bits;
    Origin origin;
} Outcome;

/* A written zero decides an `and` whatever the other bit is, and a written one an `or`. */
static uint64_t bits_of_logic(const Instruction *instruction, const uint64_t *in, const uint64_t *unwritten) {
    uint64_t flip = instruction_is(instruction, "or") ? UINT64_MAX : 0;
    return (unwritten[0] & unwritten[1]) | (unwritten[0] & (in[1] ^ flip)) | (unwritten[1] & (in[0] ^ flip));
}

/* Arithmetic on a pair of halves keeps them apart. */
static uint64_t bits_of_arithmetic(const Instruction *instruction, uint64_t unwritten) {
    Type type = instruction->types[0];
    if (type_bits(type) != 32 || type_bits(type_element(type)) != 16 || instruction->types[1] ||
        instruction->terms->type == TYPE_PRED)
        return UINT64_MAX;
    return (unwritten & UINT16_MAX ? UINT16_MAX : 0) | (unwritten >> 16 & UINT16_MAX ? (uint64_t)UINT16_MAX << 16 : 0);
}

/* A shift by anything but whole bytes is how a compiler multiplies and divides. */
static Outcome follow_lane(const Warp *warp, const Instruction *instruction, unsigned lane, uint64_t *in) {
    const Term *sources = sources_of(instruction);
    uint32_t moved = moved_sources(instruction), blamed = 0;
    uint64_t unwritten[MOST_SOURCES] = {0}, steering = 0;
    for (uint32_t i = 0; i < source_count(instruction); i++) {
        unwritten[i] = tainted_bits(warp, &sources[i], lane);
        blamed = unwritten[i] && (!unwritten[blamed] || (i >= moved && !steering)) ? i : blamed;
        steering |= i >= moved ? unwritten[i] : 0;
    }
    if (instruction_is(instruction, "selp") && !steering)
        blamed = !in[2];
    if (!unwritten[blamed])
        return (Outcome){0};
    Outcome outcome = {UINT64_MAX, taint_of(warp, &sources[blamed])->origins[lane]};
    if (instruction_is(instruction, "and") || instruction_is(instruction, "or")) {
        outcome.bits = bits_of_logic(instruction, in, unwritten);
    } else if (steering) {
        outcome.bits = bits_of_arithmetic(instruction, steering);
        outcome.origin.is_computed = true;
    } else {
        outcome.origin.is_computed |=
            (instruction_is(instruction, "shl") || instruction_is(instruction, "shr")) && in[1] % 8;
        memcpy(in, unwritten, moved * sizeof *in);
        outcome.bits = instruction->form->compute(instruction, in);
    }
    return outcome;
}

static void clear_results(Warp *warp, const Instruction *instruction, Mask lanes) {
    for (uint32_t i = 0; i < instruction->result_count; i++)
        clear(warp, &instruction->terms[i], lanes);
}

static void follow(Warp *warp, const Instruction *instruction, Mask lanes, Mask tainted) {
    _Alignas(32) uint64_t sources[MOST_SOURCES][LANES];
    Outcome outcomes[LANES];
    for (uint32_t i = 0; i < source_count(instruction); i++)
        term_read(warp, &sources_of(instruction)[i], sources[i]);
    EACH_LANE (lane, tainted) {
        uint64_t in[MOST_SOURCES] = {0};
        for (uint32_t i = 0; i < source_count(instruction); i++)
            in[i] = sources[i][lane];
        outcomes[lane] = follow_lane(warp, instruction, lane, in);
    }
    clear_results(warp, instruction, lanes);
    unsigned part =
        instruction_is(instruction, "mov") ? type_bits(instruction->types[0]) / instruction->result_count : 0;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        EACH_LANE (lane, tainted)
            set(warp, &instruction->terms[i], lane,
                part ? low_bits(outcomes[lane].bits >> i * part, part) : outcomes[lane].bits, outcomes[lane].origin);
}

const Op *taint_step(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    if (warp->lanes & tainted_lanes(warp, &instruction->guard)) {
        Term guard = instruction->guard;
        guard.type = TYPE_PRED;
        report_term(warp, instruction, &guard, warp->lanes, "decides a branch");
    }
    if (!lanes)
        return op + 1;
    Mask tainted = 0;
    for (const Term *term = sources_of(instruction); term < instruction->terms + instruction->term_count; term++) {
        bool steers = term->is_address || has_trait(instruction, TRAIT_JUMPS | TRAIT_CALLS);
        if (steers && lanes & tainted_lanes(warp, term))
            report_term(warp, instruction, term, lanes, term->is_address ? "decides an address" : "decides a branch");
        tainted |= lanes & tainted_lanes(warp, term);
    }
    if (tainted && instruction->form->compute)
        follow(warp, instruction, lanes, tainted);
    else if (!tainted || !has_trait(instruction, TRAIT_MEETS))
        clear_results(warp, instruction, lanes);
    return (tainted && has_trait(instruction, TRAIT_WRITES) ? instruction->form->run : op->run)(warp, op, lanes);
}

static Origin origin_at(const Warp *warp, const Span *span, unsigned lane, uint32_t missing) {
    const View *view = span->view;
    uint64_t offset = span->origin + span->offsets[lane];
    const Origin *stored = view->origins ? &view->origins[(offset + (unsigned)__builtin_ctz(missing)) / 4] : NULL;
    if (stored && stored->site)
        return *stored;
    return (Origin){view->start + offset, span->instruction->site + 1, (uint16_t)thread_of(warp, span_lane(span, lane)),
                    (uint8_t)span->bytes, false};
}

void taint_note_read(Warp *warp, const Span *span, Mask unwritten, Access *access) {
    EACH_LANE (lane, unwritten) {
        if (!(access->unwritten[lane] = (uint16_t)written_missing(span, lane)))
            continue;
        access->origins[lane] = origin_at(warp, span, lane, access->unwritten[lane]);
        access->tainted |= lane_bit(lane);
    }
}

void taint_load(Warp *warp, const Term *term, const Access *access, unsigned offset) {
    EACH_LANE (lane, access->tainted) {
        uint64_t bits = 0;
        for (unsigned i = 0; i < type_bytes(term->type); i++)
            bits |= (uint64_t)(access->unwritten[lane] >> (offset + i) & 1 ? 0xff : 0) << 8 * i;
        set(warp, term, lane, bits, access->origins[lane]);
    }
}

void taint_store(Warp *warp, const Term *term, Access *access, unsigned offset) {
    EACH_LANE (lane, access->lanes & tainted_lanes(warp, term)) {
        uint64_t bits = tainted_bits(warp, term, lane);
        /* A byte that is set up bit by bit counts as written from its first bit on. */
        unsigned least = taint_of(warp, term)->origins[lane].is_computed ? 1 : 0xff, bytes = 0;
        for (unsigned i = 0; i < type_bytes(term->type); i++)
            bytes |= (unsigned)((bits >> 8 * i & 0xff) >= least) << i;
        bool is_first = !(access->tainted >> lane & 1);
        if (!bytes)
            continue;
        if (is_first || !access->origins[lane].is_computed)
            access->origins[lane] = taint_of(warp, term)->origins[lane];
        access->unwritten[lane] = (uint16_t)((is_first ? 0 : access->unwritten[lane]) | bytes << offset);
        access->tainted |= lane_bit(lane);
    }
}

static void unwrite(Warp *warp, const Span *span, unsigned lane, uint32_t bytes, Origin origin) {
    View *view = span->view;
    pthread_mutex_t *lock = &warp->block->launch->lock;
    uint64_t offset = span->origin + span->offsets[lane];
    if (view->is_shared && !view->origins)
        view->origins = heap_take((view->size / 4 + 1) * sizeof(Origin));
    if (!view->is_shared)
        pthread_mutex_lock(lock);
    for (unsigned first, count; bytes; bytes &= ~0U << (first + count)) {
        first = (unsigned)__builtin_ctz(bytes);
        count = (unsigned)__builtin_ctz(~(bytes >> first));
        written_remove(view->written, offset + first, count);
        for (uint64_t word = (offset + first) / 4; view->is_shared && word <= (offset + first + count - 1) / 4; word++)
            view->origins[word] = origin;
    }
    if (!view->is_shared)
        pthread_mutex_unlock(lock);
}

static void keep_or_report(Warp *warp, const Span *span, unsigned lane, uint32_t bytes, Origin origin) {
    if (origin.is_computed && !span->view->is_shared)
        report(warp, span->instruction, span_lane(span, lane), origin, "goes into a result");
    else if (span->view->written)
        unwrite(warp, span, lane, bytes, origin);
}

void taint_note_write(Warp *warp, const Span *span, const Access *access) {
    EACH_LANE (lane, span->lanes & access->tainted)
        keep_or_report(warp, span, lane, access->unwritten[lane], access->origins[lane]);
}

/* An exchange needs nothing of the old value. `and` and `or` may set a word up bit by bit. */
void taint_note_atomic(Warp *warp, const Span *span, Mask unwritten) {
    const Instruction *instruction = span->instruction;
    const Term *operand = sources_of(instruction) + 1;
    bool defines = has(instruction, WORD_exch) || has(instruction, WORD_and);
    Mask tainted = span->lanes & (tainted_lanes(warp, operand) | (defines ? 0 : unwritten));
    Origin origins[LANES];
    EACH_LANE (lane, tainted) {
        uint32_t missing = unwritten >> lane & 1 && !defines ? written_missing(span, lane) : 0;
        if (!missing && !tainted_bits(warp, operand, lane))
            tainted &= ~lane_bit(lane);
        else
            origins[lane] = missing ? origin_at(warp, span, lane, missing) : taint_of(warp, operand)->origins[lane];
    }
    if (unwritten)
        written_add(span, unwritten);
    EACH_LANE (lane, tainted) {
        origins[lane].is_computed |= !has(instruction, WORD_exch);
        keep_or_report(warp, span, lane, (1U << span->bytes) - 1, origins[lane]);
        if (span->view->is_shared && unwritten >> lane & 1 && instruction->result_count)
            set(warp, instruction->terms, lane, UINT64_MAX, origins[lane]);
    }
}

void taint_collect(const Warp *warp, const Term *term, Mask lanes, Taint *carried) {
    EACH_LANE (lane, lanes & tainted_lanes(warp, term)) {
        carried->lanes |= lane_bit(lane);
        carried->bits[lane] = tainted_bits(warp, term, lane);
        carried->origins[lane] = taint_of(warp, term)->origins[lane];
    }
}

/* Only a shuffle or a reduction carries anything. A ballot's bits are often masked off later, one by one. */
void taint_deliver(Warp *warp, const Instruction *instruction, Mask lanes, const Taint *carried,
                   const uint8_t from[LANES], const uint64_t members[LANES]) {
    clear_results(warp, instruction, lanes);
    EACH_LANE (lane, instruction_is(instruction, "shfl") ? lanes : 0)
        if (carried->lanes >> from[lane] & 1)
            set(warp, instruction->terms, lane, carried->bits[from[lane]], carried->origins[from[lane]]);
    EACH_LANE (lane, instruction_is(instruction, "redux") ? lanes : 0) {
        Mask spoilers = carried->lanes & (Mask)members[lane];
        if (!spoilers)
            continue;
        Origin origin = carried->origins[first_lane(spoilers)];
        origin.is_computed = true;
        set(warp, instruction->terms, lane, UINT64_MAX, origin);
    }
}
