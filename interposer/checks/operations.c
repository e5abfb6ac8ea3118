/* use-after-free and stream-race in a framework's arrays, for its operators and for the graphs that captured them. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"

static void report_released(const Operation *operation, const Touch *touch, const Allocation *block) {
    Draft *draft = draft_at(operation->stack, RULE_USE_AFTER_FREE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){0}, "%s gets 0x%" PRIxPTR " after that %s was released", operation->name,
              touch->address, space_text(block));
    draft_story(draft, &block->resource);
    draft->finding.help = "keep a reference to the array that owns the memory for as long as its address is used";
    draft_send(draft);
}

/* An operator may drop the last reference to an input before it returns. */
void check_operation(const Operation *operation) {
    for (const Touch *touch = operation->touches; touch < operation->touches + operation->count; touch++) {
        const Allocation *allocation = memory_block_at(touch->address);
        if (memory_is_frameworks(allocation) && !memory_is_live(allocation) &&
            allocation->changed <= operation->earlier_work) {
            report_released(operation, touch, allocation);
            return;
        }
        if (allocation && check_operand_race(operation, touch, allocation))
            return;
    }
}

static void report_lost_block(Call *call, const Touch *touch, const Allocation *now) {
    Draft *draft = draft_of(call, RULE_USE_AFTER_FREE, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){0},
              "the graph %s 0x%" PRIxPTR ", an array that has been released since its capture",
              touch->mode == TOUCH_READS ? "reads" : "writes", touch->address);
    draft_note(draft, touch->stack, "the graph was given its address here");
    draft_note(draft, memory_is_live(now) ? now->earlier_release : now->resource.released, "it was released here");
    if (memory_is_live(now) && now->source == SOURCE_BLOCK)
        draft_note(draft, now->resource.created, "its memory now belongs to the array from here");
    draft->finding.help = "keep the arrays that a graph was captured with, and copy new values into them";
    draft_send(draft);
}

/* torch.compile compares addresses before each replay, and so may replay on a new tensor that took an old one's place.
 */
static bool is_lost(Call *call, const Touch *touch, const Allocation *now) {
    bool is_unused = touch->is_scratch && now->source == SOURCE_BLOCK && !memory_is_live(now);
    return (!memory_is_live(now) || (now->serial != touch->block && !now->replayed)) && !is_unused &&
           !channel_stack_has_file(call_stack(call), "/torch/_inductor/");
}

void check_graph_blocks(Call *call) {
    bool has_raced = false;
    for (int i = 0; call->graph && call->timeline && i < call->graph->count && !call->explained; i++) {
        const Touch *touch = &call->graph->touches[i];
        const Allocation *now = touch->block ? memory_block_at(touch->address) : NULL;
        Operation replay = {"the graph", .moment = {call->timeline, UINT64_MAX}, .stack = call_stack(call)};
        if (now && is_lost(call, touch, now))
            report_lost_block(call, touch, now);
        else if (now && now->serial == touch->block && !has_raced)
            has_raced = check_operand_race(&replay, touch, now);
    }
}
