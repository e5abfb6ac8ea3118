#include "analyzer/checks/common/sides.h"

static bool *blocks_from(FunctionInfo *info, int32_t first) {
    const Flow *flow = function_flow(info);
    bool *marks = g_new0(bool, info->function->block_count);
    marks[first] = true;
    for (uint32_t position = flow->position[first]; position < flow->count; position++) {
        const IrBlock *block = &info->function->blocks[flow->order[position]];
        if (!marks[flow->order[position]] || block->exit > IR_BRANCH)
            continue;
        marks[block->next] |= flow->position[block->next] > position;
        if (block->exit == IR_BRANCH)
            marks[block->otherwise] |= flow->position[block->otherwise] > position;
    }
    return marks;
}

bool *blocks_of_side(FunctionInfo *info, const IrBlock *branch, bool taken) {
    bool *here = blocks_from(info, taken ? branch->next : branch->otherwise);
    g_autofree bool *there = blocks_from(info, taken ? branch->otherwise : branch->next);
    for (uint32_t i = 0; i < info->function->block_count; i++)
        here[i] &= !there[i];
    return here;
}
