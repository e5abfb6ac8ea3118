/* Loads and stores. The quick handlers take an access whose lanes are all aligned and in the object that the
 * instruction used last, which is two comparisons for the warp. They leave anything else to the general ones. */
#include "interposer/ptx/run/memory.h"
#include "interposer/ptx/watch/footprint.h"
#include "interposer/ptx/watch/order.h"
#include "interposer/ptx/watch/races.h"
#include "interposer/ptx/watch/taint.h"
#include "interposer/ptx/watch/written.h"

static void begin(Warp *warp, const Instruction *instruction, Mask lanes, Access *access) {
    access_begin(access, instruction, lanes, element_count(instruction) * type_bytes(instruction->types[0]));
    access->is_coherent = is_coherent(instruction) && instruction->space != SPACE_LOCAL;
    addresses_read(warp, sources_of(instruction), instruction->space, access->addresses);
}

static bool reaches_global(const Access *access) {
    uint64_t window = access->addresses[first_lane(access->lanes)] >> 32 << 32;
    return window != SHARED_WINDOW && window != LOCAL_WINDOW;
}

static const Op *run_load(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = type_bytes(instruction->types[0]);
    Access access;
    begin(warp, instruction, lanes, &access);
    memory_read(warp, &access);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        ROW(uint64_t, values) = {0};
        ALL (lane)
            copy_number(&values[lane], access.data + lane * access.bytes + i * bytes, bytes);
        term_write(warp, &instruction->terms[i], values, lanes);
        if (access.tainted)
            taint_load(warp, &instruction->terms[i], &access, i * bytes);
        if (access.is_coherent)
            warp_note_poll(warp, values, lanes);
    }
    if (access.is_coherent) {
        warp_note_poll(warp, access.addresses, lanes);
        order_acquire(warp, reaches_global(&access));
    }
    return op + 1;
}

static const Op *run_store(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = type_bytes(instruction->types[0]);
    Access access;
    begin(warp, instruction, lanes, &access);
    for (unsigned i = 0; i < element_count(instruction); i++) {
        ROW(uint64_t, values);
        term_read(warp, &instruction->terms[1 + i], values);
        ALL (lane)
            copy_number(access.data + lane * access.bytes + i * bytes, &values[lane], bytes);
        if (warp->tainted_registers)
            taint_store(warp, &instruction->terms[1 + i], &access, i * bytes);
    }
    if (access.is_coherent)
        order_release(warp, reaches_global(&access));
    memory_write(warp, &access);
    return op + 1;
}

INLINE View *shared_view(const Warp *warp, uint32_t address) {
    uint32_t range = address >> SHARED_RANGE_BITS;
    return range < warp->block->shared_count ? &warp->block->shared[range] : NULL;
}

/* Gives the offset of the first lane, and sets the view that it should be in. That may be NULL. */
INLINE uint64_t find_view(Warp *warp, const Op *op, Mask lanes, Span *span) {
    uint64_t first;
    if (operand_holds(op->a) == HOLDS_32)
        first = SHARED_WINDOW + (uint32_t)(((const uint32_t *)row_of(warp, op->a))[first_lane(lanes)] + op->offset);
    else
        first = ((const uint64_t *)row_of(warp, op->a))[first_lane(lanes)] + op->offset +
                (op->instruction->space == SPACE_SHARED ? SHARED_WINDOW : 0);
    span->view =
        first >> 32 == SHARED_WINDOW >> 32 ? shared_view(warp, (uint32_t)first) : warp->views[op->instruction->site];
    return span->view ? first - span->view->start : 0;
}

INLINE bool is_coalesced(const void *row, Holds holds, unsigned bytes) {
    const uint32_t *narrow = row;
    const int64_t *wide = row;
    if (narrow[holds == HOLDS_32 ? LANES - 1 : 2 * (LANES - 1)] - narrow[0] != (LANES - 1) * bytes)
        return false;
    Words strays = {0};
    if (holds == HOLDS_32) {
        UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) strays |=
            (WORDS_AT(narrow + lane) - WORDS_AT(lane_numbers_32 + lane) * bytes) ^ narrow[0];
    } else {
        UNROLLED for (int lane = 0; lane < LANES; lane += LONGS) strays |=
            (Words)(LONGS_AT(wide + lane) ^ (wide[0] + LONGS_AT(lane_numbers_64 + lane) * bytes));
    }
    return is_zero(strays);
}

/* Sets the span's offsets, and gives the lanes whose addresses are not even in the view's four gigabytes. */
INLINE Mask find_offsets(const void *row, Holds holds, unsigned lead, uint64_t first, uint32_t *restrict offsets) {
    if (holds == HOLDS_32) {
        const uint32_t *addresses = row;
        uint32_t bias = (uint32_t)first - addresses[lead];
        ALL (lane)
            offsets[lane] = addresses[lane] + bias;
        return 0;
    }
    const uint64_t *addresses = row;
    uint64_t bias = first - addresses[lead];
    ROW(uint32_t, highs);
    ALL (lane) {
        offsets[lane] = (uint32_t)(addresses[lane] + bias);
        highs[lane] = (uint32_t)((addresses[lane] + bias) >> 32);
    }
    return WHERE(32, highs[lane] != 0);
}

INLINE bool locate(Warp *warp, const Op *op, Mask lanes, unsigned bytes, Span *span) {
    uint64_t first = find_view(warp, op, lanes, span);
    if (!span->view || span->view->size < bytes)
        return false;
    uint32_t last = (uint32_t)least(span->view->size - bytes, INT32_MAX), start = (uint32_t)span->view->start;
    const void *row = row_of(warp, op->a);
    span->origin = 0;
    span->lanes = lanes;
    span->bytes = bytes;
    span->owner = -1;
    span->instruction = op->instruction;
    if (lanes == ALL_LANES && is_coalesced(row, operand_holds(op->a), bytes)) {
        span_make_solid(span, (uint32_t)first);
        return first <= last && first + (LANES - 1) * bytes <= last && !((first + start) & (bytes - 1));
    }
    if (find_offsets(row, operand_holds(op->a), first_lane(lanes), first, span->offsets) & lanes)
        return false;
    span_settle(span);
    Words beyond = {0}, addresses = {0};
    UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) {
        beyond |= WORDS_AT(span->offsets + lane) | (last - WORDS_AT(span->offsets + lane));
        addresses |= WORDS_AT(span->offsets + lane) + start;
    }
    return is_zero(beyond >> 31 | (addresses & (bytes - 1)));
}

bool span_at_once(Warp *warp, const Op *op, Mask lanes, unsigned bytes, Span *span) {
    Space space = op->instruction->space;
    return space != SPACE_LOCAL && (operand_holds(op->a) == HOLDS_64 || space == SPACE_SHARED) &&
           locate(warp, op, lanes, bytes, span);
}

/* A group that reads one place is as common as one that reads a run. */
INLINE void gather_words(const Span *span, const char *base, uint32_t *restrict values) {
    UNROLLED for (int lane = 0; lane < LANES; lane += WORDS) {
        const uint32_t *offsets = span->offsets + lane;
        Words words = {0};
        if (span->runs >> lane / GROUP & 1)
            words = WORDS_AT(base + offsets[0]);
        else if (is_zero(WORDS_AT(offsets) ^ offsets[0]))
            words = (Words){0} + *(const uint32_t *)(base + offsets[0]);
        else
            UNROLLED for (int i = 0; i < WORDS; i++) words[i] = *(const uint32_t *)(base + offsets[i]);
        WORDS_AT(values + lane) = words;
    }
}

#define QUICK_LOAD(name, Element, bits, count)                                                                         \
    static const Op *name(Warp *warp, const Op *op, Mask lanes) {                                                      \
        Span span;                                                                                                     \
        if (!locate(warp, op, lanes, (count) * sizeof(Element), &span) || written_lacks(&span))                        \
            return run_load(warp, op, lanes);                                                                          \
        if (span.view->is_watched)                                                                                     \
            races_read(warp, &span);                                                                                   \
        if (span.view->leaves_footprint)                                                                               \
            footprint_add(&span, DEED_READS);                                                                          \
        const char *base = span.view->bytes;                                                                           \
        for (int i = 0; i < (count); i++) {                                                                            \
            ROW(uint##bits##_t, values);                                                                               \
            if (sizeof(Element) == 4 && (bits) == 32 && (count) == 1)                                                  \
                gather_words(&span, base, (uint32_t *)values);                                                         \
            else if (span.runs == ALL_RUNS)                                                                            \
                for (int first = 0; first < LANES; first += GROUP)                                                     \
                    for (int k = 0; k < GROUP; k++)                                                                    \
                        values[first + k] =                                                                            \
                            (uint##bits##_t)((const Element *)(base + span.offsets[first]))[k * (count) + i];          \
            else                                                                                                       \
                ALL (lane)                                                                                             \
                    values[lane] = (uint##bits##_t)((const Element *)(base + span.offsets[lane]))[i];                  \
            commit_##bits(register_of(warp, i ? op->instruction->terms[i].operand : op->d), values, lanes);            \
        }                                                                                                              \
        return op + 1;                                                                                                 \
    }

#define QUICK_STORE(name, Element, bits, count)                                                                        \
    static const Op *name(Warp *warp, const Op *op, Mask lanes) {                                                      \
        Span span;                                                                                                     \
        if (!locate(warp, op, lanes, (count) * sizeof(Element), &span))                                                \
            return run_store(warp, op, lanes);                                                                         \
        _Alignas(32) Element staged[LANES * (count)];                                                                  \
        bool is_staged = (count) > 1 || sizeof(Element) * 8 != (bits);                                                 \
        for (int i = 0; is_staged && i < (count); i++) {                                                               \
            const uint##bits##_t *values = row_of(warp, op->instruction->terms[1 + i].operand);                        \
            ALL (lane)                                                                                                 \
                staged[lane * (count) + i] = (Element)values[lane];                                                    \
        }                                                                                                              \
        span_write(warp, &span, is_staged ? (const char *)staged : row_of(warp, op->b), false);                        \
        return op + 1;                                                                                                 \
    }

// clang-format off
QUICK_LOAD(load_u8, uint8_t, 32, 1)       QUICK_LOAD(load_s8, int8_t, 32, 1)
QUICK_LOAD(load_u8_x2, uint8_t, 32, 2)    QUICK_LOAD(load_u8_x4, uint8_t, 32, 4)
QUICK_LOAD(load_u16, uint16_t, 32, 1)     QUICK_LOAD(load_s16, int16_t, 32, 1)
QUICK_LOAD(load_u16_x2, uint16_t, 32, 2)  QUICK_LOAD(load_u16_x4, uint16_t, 32, 4)
QUICK_LOAD(load_32, uint32_t, 32, 1)      QUICK_LOAD(load_32_x2, uint32_t, 32, 2)
QUICK_LOAD(load_32_x4, uint32_t, 32, 4)   QUICK_LOAD(load_u8_wide, uint8_t, 64, 1)
QUICK_LOAD(load_u32_wide, uint32_t, 64, 1) QUICK_LOAD(load_s32_wide, int32_t, 64, 1)
QUICK_LOAD(load_64, uint64_t, 64, 1)      QUICK_LOAD(load_64_x2, uint64_t, 64, 2)
QUICK_STORE(store_8, uint8_t, 32, 1)      QUICK_STORE(store_8_x2, uint8_t, 32, 2)
QUICK_STORE(store_8_x4, uint8_t, 32, 4)   QUICK_STORE(store_16, uint16_t, 32, 1)
QUICK_STORE(store_16_x2, uint16_t, 32, 2) QUICK_STORE(store_16_x4, uint16_t, 32, 4)
QUICK_STORE(store_32, uint32_t, 32, 1)    QUICK_STORE(store_32_x2, uint32_t, 32, 2)
QUICK_STORE(store_32_x4, uint32_t, 32, 4) QUICK_STORE(store_32_wide, uint32_t, 64, 1)
QUICK_STORE(store_64, uint64_t, 64, 1)    QUICK_STORE(store_64_x2, uint64_t, 64, 2)
    // clang-format on

    /* Local memory has a row for each word, so where all lanes use one address an access is a copy of rows. */
    INLINE bool locate_local(Warp *warp, const Op *op, Mask lanes, uint32_t addresses[LANES], unsigned bytes) {
    const void *row = row_of(warp, op->a);
    if (operand_holds(op->a) == HOLDS_32)
        ALL (lane)
            addresses[lane] = ((const uint32_t *)row)[lane] + (uint32_t)op->offset;
    else
        ALL (lane)
            addresses[lane] = (uint32_t)((const uint64_t *)row)[lane] + (uint32_t)op->offset;
    LocalBounds bounds = local_bounds(warp, op->instruction);
    uint32_t last = bounds.end - bounds.start - bytes;
    return bounds.end - bounds.start >= bytes &&
           !(lanes & WHERE(32, (addresses[lane] - bounds.start > last) | ((addresses[lane] & (bytes - 1)) != 0)));
}

INLINE bool is_uniform(const uint32_t addresses[LANES], Mask lanes) {
    uint32_t first = addresses[first_lane(lanes)];
    return !(lanes & WHERE(32, addresses[lane] != first));
}

INLINE void read_words(const Warp *warp, const uint32_t *addresses, Mask lanes, bool is_one_row, uint32_t offset,
                       uint32_t *words) {
    if (is_one_row)
        commit_32(words, local_row(warp, addresses[first_lane(lanes)] + offset), ALL_LANES);
    else
        EACH_LANE (lane, lanes)
            words[lane] = local_row(warp, addresses[lane] + offset)[lane];
}

INLINE void write_words(const Warp *warp, const uint32_t *addresses, Mask lanes, bool is_one_row, uint32_t offset,
                        const uint32_t *words) {
    if (is_one_row)
        commit_32(local_row(warp, addresses[first_lane(lanes)] + offset), words, lanes);
    else
        EACH_LANE (lane, lanes)
            local_row(warp, addresses[lane] + offset)[lane] = words[lane];
}

static const Op *load_local(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = type_bytes(instruction->types[0]);
    ROW(uint32_t, addresses);
    if (!locate_local(warp, op, lanes, addresses, bytes * instruction->result_count))
        return run_load(warp, op, lanes);
    bool is_one_row = is_uniform(addresses, lanes);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        _Alignas(32) uint32_t low[LANES] = {0}, high[LANES] = {0};
        ROW(uint64_t, whole);
        void *result = register_of(warp, instruction->terms[i].operand);
        read_words(warp, addresses, lanes, is_one_row, i * bytes, low);
        if (bytes == 8) {
            read_words(warp, addresses, lanes, is_one_row, i * bytes + 4, high);
            ALL (lane)
                whole[lane] = (uint64_t)high[lane] << 32 | low[lane];
            commit_64(result, whole, lanes);
        } else {
            commit_32(result, low, lanes);
        }
    }
    return op + 1;
}

static const Op *store_local(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    unsigned bytes = type_bytes(instruction->types[0]), count = element_count(instruction);
    ROW(uint32_t, addresses);
    if (!locate_local(warp, op, lanes, addresses, bytes * count))
        return run_store(warp, op, lanes);
    bool is_one_row = is_uniform(addresses, lanes);
    for (unsigned i = 0; i < count; i++) {
        const void *values = row_of(warp, instruction->terms[1 + i].operand);
        for (unsigned half = 0; half < bytes / 4; half++) {
            ROW(uint32_t, words);
            if (bytes == 8)
                ALL (lane)
                    words[lane] = (uint32_t)(((const uint64_t *)values)[lane] >> 32 * half);
            write_words(warp, addresses, lanes, is_one_row, i * bytes + 4 * half, bytes == 8 ? words : values);
        }
    }
    return op + 1;
}

/* One number that is narrower than its register, or than a word. */
static const Op *load_local_part(Warp *warp, const Op *op, Mask lanes) {
    unsigned bytes = type_bytes(op->instruction->types[0]);
    ROW(uint32_t, addresses);
    ROW(uint32_t, words) = {0};
    ROW(uint64_t, values);
    if (!locate_local(warp, op, lanes, addresses, bytes))
        return run_load(warp, op, lanes);
    read_words(warp, addresses, lanes, is_uniform(addresses, lanes), 0, words);
    ALL (lane)
        values[lane] = words[lane] >> addresses[lane] % 4 * 8;
    term_write(warp, op->instruction->terms, values, lanes);
    return op + 1;
}

static const Op *store_local_part(Warp *warp, const Op *op, Mask lanes) {
    unsigned bytes = type_bytes(op->instruction->types[0]);
    ROW(uint32_t, addresses);
    ROW(uint32_t, words) = {0};
    if (!locate_local(warp, op, lanes, addresses, bytes))
        return run_store(warp, op, lanes);
    const uint32_t *values = row_of(warp, op->b);
    bool is_one_row = is_uniform(addresses, lanes);
    read_words(warp, addresses, lanes, is_one_row, 0, words);
    ALL (lane) {
        uint32_t shift = addresses[lane] % 4 * 8;
        words[lane] ^= (words[lane] ^ values[lane] << shift) & (uint32_t)low_bits(UINT32_MAX, 8 * bytes) << shift;
    }
    write_words(warp, addresses, lanes, is_one_row, 0, words);
    return op + 1;
}

static Handler *choose_local(const Instruction *instruction, bool loads, Holds holds) {
    unsigned bytes = type_bytes(instruction->types[0]);
    if (bytes * LANES == holds_bytes(holds))
        return loads ? load_local : store_local;
    if (element_count(instruction) > 1 || bytes > 4)
        return NULL;
    return loads ? load_local_part : holds == HOLDS_32 ? store_local_part : NULL;
}

/* Of its values' registers, if they agree and are plain. */
static bool find_holds(const Instruction *instruction, const Term *values, Holds *holds) {
    *holds = operand_holds(values->operand);
    for (const Term *term = values; term < values + element_count(instruction); term++)
        if (operand_holds(term->operand) != *holds || term->value)
            return false;
    return true;
}

Handler *transfer_choose(const Instruction *instruction) {
    // clang-format off
    static const struct {
        uint8_t bytes, count;
        bool is_signed;
        Holds holds;
        Handler *load, *store;
    } quick[] = {
        {1, 1, false, HOLDS_32, load_u8, store_8},         {1, 1, true, HOLDS_32, load_s8, store_8},
        {1, 2, false, HOLDS_32, load_u8_x2, store_8_x2},   {1, 4, false, HOLDS_32, load_u8_x4, store_8_x4},
        {2, 1, false, HOLDS_32, load_u16, store_16},       {2, 1, true, HOLDS_32, load_s16, store_16},
        {2, 2, false, HOLDS_32, load_u16_x2, store_16_x2}, {2, 4, false, HOLDS_32, load_u16_x4, store_16_x4},
        {4, 1, false, HOLDS_32, load_32, store_32},        {4, 2, false, HOLDS_32, load_32_x2, store_32_x2},
        {4, 4, false, HOLDS_32, load_32_x4, store_32_x4},  {1, 1, false, HOLDS_64, load_u8_wide, NULL},
        {4, 1, false, HOLDS_64, load_u32_wide, store_32_wide}, {4, 1, true, HOLDS_64, load_s32_wide, store_32_wide},
        {8, 1, false, HOLDS_64, load_64, store_64},        {8, 2, false, HOLDS_64, load_64_x2, store_64_x2}};
    // clang-format on
    bool loads = instruction->form->run == run_load;
    Holds holds;
    if ((!loads && instruction->form->run != run_store) ||
        !find_holds(instruction, instruction->terms + !loads, &holds))
        return NULL;
    unsigned bytes = type_bytes(instruction->types[0]);
    bool fills_register = bytes * LANES == holds_bytes(holds);
    if (instruction->space == SPACE_LOCAL || instruction->space == SPACE_PARAM)
        return choose_local(instruction, loads, holds);
    if (is_coherent(instruction) || instruction->is_widened ||
        (operand_holds(sources_of(instruction)->operand) == HOLDS_32 && instruction->space != SPACE_SHARED))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(quick); i++)
        if (quick[i].bytes == bytes && quick[i].count == element_count(instruction) && quick[i].holds == holds &&
            quick[i].is_signed == (type_is_signed(instruction->types[0]) && !fills_register))
            return loads ? quick[i].load : quick[i].store;
    return NULL;
}

static bool has_its_elements(const Instruction *instruction) {
    const Term *first;
    return instruction_operand(instruction, !instruction->result_count, &first) == element_count(instruction) &&
           element_count(instruction) * type_bytes(instruction->types[0]) <= WIDEST_ACCESS;
}

#define COMMON                                                                                                         \
    "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64 v2 v4 global local param param::func shared shared::cta "    \
    "shared::cluster weak volatile relaxed mmio cta cluster gpu sys cg cs "

const Form transfer_forms[] = {
    {"ld", COMMON "const param::entry acquire nc ca lu cv", "T=a?l", .run = run_load, .traits = TRAIT_READS,
     .accepts = has_its_elements},
    {"ldu", COMMON, "T=a", .run = run_load, .traits = TRAIT_READS, .accepts = has_its_elements},
    {"st", COMMON "release wb wt", "aT?l", .run = run_store, .traits = TRAIT_WRITES | TRAIT_MOVES_ALL,
     .accepts = has_its_elements},
    {0},
};
