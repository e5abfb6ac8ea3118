#include "interposer/ptx/machine/machine.h"

void term_read(const Warp *warp, const Term *term, uint64_t values[LANES]) {
    const void *row = row_of(warp, term->operand);
    if (operand_holds(term->operand) == HOLDS_MASK) {
        Mask truths = term->is_negated ? ~*(const Mask *)row : *(const Mask *)row;
        ALL (lane)
            values[lane] = choose_64(truths, lane, 1, 0);
        return;
    }
    uint64_t offset = term->value, kept = low_bits(UINT64_MAX, type_bits(term->type));
    uint64_t sign = type_is_signed(term->type) ? kept / 2 + 1 : 0;
    ROW(uint64_t, raw);
    if (operand_holds(term->operand) == HOLDS_64)
        commit_64(raw, row, ALL_LANES);
    else
        ALL (lane)
            raw[lane] = ((const uint32_t *)row)[lane];
    ALL (lane)
        values[lane] = (((raw[lane] + offset) & kept) ^ sign) - sign;
}

void term_write(Warp *warp, const Term *term, const uint64_t values[LANES], Mask lanes) {
    uint64_t kept = low_bits(UINT64_MAX, type_bits(term->type)), sign = type_is_signed(term->type) ? kept / 2 + 1 : 0;
    ROW(uint64_t, extended);
    ALL (lane)
        extended[lane] = ((values[lane] & kept) ^ sign) - sign;
    row_store(warp->bases[BASE_FRAME], term->operand, extended, lanes);
}
