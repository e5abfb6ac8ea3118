/* stream-race, and missing-sync where stream-ordered memory is freed outside its stream. Two touches race when nothing
 * orders them, one writes, and their overlap is as good as certain. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/process.h"
#include "interposer/state/touches.h"

/* Up to this size, what two kernels both write is taken for an atomic counter or a flag. */
enum { COUNTER_BYTES = 16 };
enum { HALO_SHARE = 8 };

static bool covers(const Touch *touch, const Allocation *allocation) {
    return touch->extent == EXTENT_EXACT && touch->address == memory_start(allocation) &&
           touch->bytes >= memory_used(allocation);
}

/* A stencil's kernel is told the whole size, and leaves the outer rows to an exchange in another stream. */
static bool is_halo_of(const Touch *part, const Touch *whole) {
    size_t edge = whole->bytes / HALO_SHARE;
    return whole->extent == EXTENT_LIKELY && (part->address + part->bytes <= whole->address + edge ||
                                              part->address >= whole->address + whole->bytes - edge);
}

/* PyTorch rounds a block up, and only its operators show by how much. */
static bool nearly_covers(const Touch *touch, const Allocation *block) {
    enum { ROUNDING = 512 };
    return block->pool == POOL_PYTORCH && !block->is_trimmed && touch->extent == EXTENT_EXACT &&
           touch->address == memory_start(block) && touch->bytes + ROUNDING > memory_size(block);
}

static bool surrounds(const Touch *outer, const Touch *vague, const Allocation *allocation) {
    return covers(outer, allocation) || (nearly_covers(outer, allocation) && vague->address == outer->address) ||
           (vague->is_operand && touch_contains(outer, vague) && !is_halo_of(vague, outer));
}

static bool overlaps(const Touch *one, const Touch *other, const Allocation *allocation) {
    if (one->extent == EXTENT_SOMEWHERE || other->extent == EXTENT_SOMEWHERE)
        return surrounds(one, other, allocation) || surrounds(other, one, allocation);
    return touches_meet(one, other) && (covers(one, allocation) || covers(other, allocation) ||
                                        (!is_halo_of(one, other) && !is_halo_of(other, one)));
}

/* A parameter that merely is not const counts as written against a copy, but not against another kernel. */
static bool writes(const Touch *touch, const Touch *other) {
    return touch->mode >= TOUCH_WRITES || (touch->mode == TOUCH_MAY_WRITE && !touch->in_field && !other->kernel);
}

static bool conflicts(const Touch *one, const Touch *other, const Allocation *allocation) {
    bool is_told =
        (one->is_operand && one->extent == EXTENT_EXACT) || (other->is_operand && other->extent == EXTENT_EXACT);
    if (one->kernel && other->kernel && one->mode != TOUCH_READS && other->mode != TOUCH_READS &&
        one->bytes <= COUNTER_BYTES && !is_told)
        return false;
    return (writes(one, other) || writes(other, one)) && overlaps(one, other, allocation);
}

/* A library may order its work through memory that only it understands. */
static bool is_librarys(StackId stack) {
    return module_of_caller(stack).owner == OWNER_LIBRARY;
}

static const char *deed(const Touch *touch) {
    static const char *const deeds[] = {"reads", "may write", "writes", "allocates"};
    return deeds[touch->mode];
}

/* Where kernels are executed, footprints.c compares what they really touch. */
static bool is_left_to_execution(const Call *call, const Touch *one, const Touch *other) {
    return (one->kernel || other->kernel) && call_is_work(call) && other->mode != TOUCH_ALLOCATES &&
           submissions_are_executed() && !one->is_operand && !other->is_operand;
}

/* The first from `other` on that races with the timeline's next work. */
static const Access *rival_from(const Access *other, const Touch *touch, const Allocation *allocation,
                                const Timeline *timeline) {
    while (other && (other->moment.timeline->capture != timeline->capture || order_precedes(other->moment, timeline) ||
                     !conflicts(touch, &other->touch, allocation)))
        other = other->older;
    return other;
}

/* A block from the time when operators were skipped holds nothing to read, unless one of the launches since its
 * allocation has filled it. If not even the first of those is ordered before the reader, none is. */
static bool reads_skipped_result(const Touch *touch, const Allocation *block, const Timeline *timeline) {
    Moment last = process.last_skipped;
    return block->filled_from && block->filled_from <= last.ticket && memory_is_live(block) &&
           block->resource.device == last.timeline->device && touch_surely_reads(touch) && !timeline->capture &&
           !order_precedes((Moment){last.timeline, block->filled_from}, timeline);
}

/* `other` is NULL for a skipped operator. */
static void tell_of_rival(Draft *draft, const Allocation *allocation, const Access *other) {
    const Touch *rival = other ? &other->touch : NULL;
    if (memory_is_frameworks(allocation))
        draft->finding.help = "make this stream wait for the other, with wait_stream or wait_event";
    if (!rival) {
        draft_note(draft, process.last_skipped_at,
                   "the default stream writes it here or shortly before, and nothing orders the two");
        return;
    }
    if (!rival->is_inherited) {
        draft_story(draft, &allocation->resource);
        draft_other_side(draft, rival->stack);
        draft_note(draft, rival->stack, "this %s it in the other stream, and nothing orders the two", deed(rival));
        return;
    }
    draft_other_side(draft, rival->stack);
    draft_note(draft, rival->stack, "this %s an earlier array in the other stream", deed(rival));
    draft_note(draft, allocation->earlier_release, "that array was released here, with the work unfinished");
    draft_note(draft, allocation->resource.created, "and its memory was handed out again here");
    draft->finding.help = allocation->pool == POOL_PYTORCH
                              ? "call record_stream on a tensor that another stream than its own uses, and let that "
                                "stream wait for the tensor's own before the first use"
                              : "keep an array until the stream that it was allocated on has waited for the others";
}

static void check_use(Call *call, const Use *use, const char *action) {
    const Access *other = use->allocation->accesses;
    for (; (other = rival_from(other, &use->touch, use->allocation, call->timeline)); other = other->older)
        if (!is_left_to_execution(call, &use->touch, &other->touch) &&
            (other->touch.is_operand || !is_librarys(other->touch.stack) || !is_librarys(call_stack(call))))
            break;
    bool races = other || reads_skipped_result(&use->touch, use->allocation, call->timeline);
    Draft *draft = races ? draft_of(call, RULE_STREAM_RACE, SEVERITY_ERROR) : NULL;
    if (!draft)
        return;
    draft_say(draft, subject_of_use(call, use), "%s %s " NAMED " while another stream may still be using it",
              work_text(call).text, action, use->touch.address);
    tell_of_rival(draft, use->allocation, other);
    draft_send(draft);
}

/* Work that was queued after the operator's launch may have waited for it. */
bool check_operand_race(const Operation *operation, const Touch *touch, const Allocation *allocation) {
    const Access *other = allocation->accesses;
    while ((other = rival_from(other, touch, allocation, operation->moment.timeline)) &&
           other->moment.ticket > operation->moment.ticket)
        other = other->older;
    bool races = other || reads_skipped_result(touch, allocation, operation->moment.timeline);
    Draft *draft = races ? draft_at(operation->stack, RULE_STREAM_RACE, SEVERITY_ERROR) : NULL;
    if (draft) {
        draft_say(draft, (ChannelSubject){0}, "%s %s 0x%" PRIxPTR " while another stream may still be using it",
                  operation->name, deed(touch), touch->address);
        tell_of_rival(draft, allocation, other);
        draft_send(draft);
    }
    return races;
}

static void check_unordered_free(Call *call, const Allocation *allocation) {
    const Access *work = allocation->accesses;
    while (work &&
           (work->touch.mode == TOUCH_ALLOCATES || work->moment.timeline->capture || order_is_complete(work->moment)))
        work = work->older;
    Draft *draft = work ? draft_of(call, RULE_MISSING_SYNC, SEVERITY_ERROR) : NULL;
    if (!draft)
        return;
    draft_say(draft, subject_of_role(call, ARG_POINTER),
              "%s releases " NAMED " while the GPU may still be using it: it does not wait for stream-ordered memory",
              call->function->name, memory_start(allocation));
    draft_story(draft, &allocation->resource);
    draft_note(draft, work->touch.stack, "this %s it, and nothing has waited for that", deed(&work->touch));
    draft->finding.help = "release it with cudaFreeAsync in the stream that uses it, or synchronise that stream first";
    draft_send(draft);
}

static void check_free(Call *call) {
    Allocation *allocation = memory_at(call_value(call, ARG_POINTER));
    if (!memory_is_live(allocation) || !call_frees(call, allocation))
        return;
    Use whole = {{memory_start(allocation), memory_size(allocation), .mode = TOUCH_WRITES}, allocation, .argument = 1};
    if (call->timeline)
        check_use(call, &whole, "releases");
    else if (!call->has_stream && allocation->source == SOURCE_STREAM_ORDERED)
        check_unordered_free(call, allocation);
}

void check_races(Call *call) {
    if (call_does(call, API_FREE))
        check_free(call);
    for (const Use *use = call->uses; call->timeline && use < call->uses + call->use_count; use++)
        if (memory_is_live(use->allocation) && !use->is_out_of_order)
            check_use(call, use, deed(&use->touch));
}
