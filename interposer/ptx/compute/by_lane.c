/* Carries out any instruction whose form says what it gives for one lane. */
#include "interposer/ptx/compute/float_mode.h"
#include "interposer/ptx/compute/formats.h"
#include "interposer/ptx/compute/handlers.h"
#include "interposer/ptx/machine/machine.h"

static void write_parts(Warp *warp, const Instruction *instruction, const uint64_t *whole, Mask lanes) {
    unsigned bits = type_bits(instruction->types[0]) / instruction->result_count;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        ROW(uint64_t, part);
        ALL (lane)
            part[lane] = low_bits(whole[lane] >> i * bits, bits);
        term_write(warp, &instruction->terms[i], part, lanes);
    }
}

const Op *run_by_lane(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    const Form *form = instruction->form;
    uint32_t count = source_count(instruction);
    _Alignas(32) uint64_t sources[MOST_SOURCES][LANES], results[2][LANES] = {0};
    for (uint32_t i = 0; i < count; i++)
        term_read(warp, &sources_of(instruction)[i], sources[i]);
    if (count == 1 && instruction->result_count > 1 && instruction_is(instruction, "mov")) {
        write_parts(warp, instruction, sources[0], lanes);
        return op + 1;
    }
    bool has_second = instruction->result_count > 1 && form->second;
    Rounding rounding = rounding_of(instruction);
    if (rounding != ROUND_NEAREST)
        float_mode_set(float_mode_plain(rounding));
    EACH_LANE (lane, lanes) {
        uint64_t in[MOST_SOURCES] = {0};
        for (uint32_t i = 0; i < count; i++)
            in[i] = sources[i][lane];
        results[0][lane] = form->compute(instruction, in);
        results[1][lane] = has_second ? form->second(instruction, in) : 0;
    }
    if (rounding != ROUND_NEAREST)
        float_mode_set(float_mode_plain(ROUND_NEAREST));
    for (int i = 0; i <= has_second; i++)
        term_write(warp, &instruction->terms[i], results[i], lanes);
    return op + 1;
}
