/* The quick loads and stores of local memory. It has a row for each word, so where all lanes use one address an access
 * is a copy of rows. */
#include "interposer/ptx/run/transfers.h"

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

Handler *local_transfer_choose(const Instruction *instruction, bool loads, Holds holds) {
    unsigned bytes = type_bytes(instruction->types[0]);
    if (bytes * LANES == holds_bytes(holds))
        return loads ? load_local : store_local;
    if (element_count(instruction) > 1 || bytes > 4)
        return NULL;
    return loads ? load_local_part : holds == HOLDS_32 ? store_local_part : NULL;
}
