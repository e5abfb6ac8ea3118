/* Branches, calls, and the instructions that only concern time and order. */
#include "interposer/ptx/run/memory.h"
#include "interposer/ptx/watch/incidents.h"
#include "interposer/ptx/watch/order.h"

#include <time.h>

enum { DEEPEST_CALL = 1 << 14, LONGEST_CLOCK_STEP = 1 << 14 };

INLINE const Op *jump(Warp *warp, const Op *op, const Op *target) {
    return target > op || (--warp->laps > 0 && !warp->poll) ? target : warp_pause(warp, target);
}

/* Of two parts the one that is behind goes on. */
static const Op *run_branch(Warp *warp, const Op *op, Mask lanes) {
    if (lanes == warp->lanes)
        return jump(warp, op, op->target);
    bool goes_back = op->target <= op;
    const Op *later = goes_back ? op + 1 : op->target;
    Mask ahead = goes_back ? warp->lanes & ~lanes : lanes;
    warp_park(warp, later, ahead, PATH_READY);
    warp->lanes &= ~ahead;
    warp->stop = (uintptr_t)later < (uintptr_t)warp->stop ? later : warp->stop;
    return goes_back ? jump(warp, op, op->target) : op + 1;
}

static const Op *run_table(Warp *warp, const Op *op, Mask lanes) {
    const Instruction *instruction = op->instruction;
    ROW(uint64_t, choices);
    term_read(warp, instruction->terms, choices);
    uint64_t choice = choices[first_lane(lanes)];
    if (choice >= instruction->term_count - 1) {
        incident_fault(warp, instruction, first_lane(lanes), PTX_ILLEGAL_ADDRESS, "jumps outside a table of branches");
        return op;
    }
    Mask alike = lanes & WHERE(64, choices[lane] == choice);
    warp_park(warp, op, lanes & ~alike, PATH_READY);
    warp_park(warp, op + 1, warp->lanes & ~lanes, PATH_READY);
    warp->lanes = alike;
    warp->stop = NULL;
    return jump(warp, op, op->target + instruction->terms[1 + choice].index);
}

static void copy_parameter(Warp *warp, uint32_t to_base, const Symbol *to, uint32_t from_base, const Symbol *from,
                           Mask lanes) {
    for (uint32_t at = 0; at < least(to->variable.size, from->variable.size); at += 4)
        commit_32(local_row(warp, to_base + to->number + at), local_row(warp, from_base + from->number + at), lanes);
}

static const Op *enter(Warp *warp, const Op *op, const Routine *routine, Mask lanes) {
    const Instruction *call = op->instruction;
    const Frame *caller = warp->frame;
    if (caller->depth == DEEPEST_CALL ||
        caller->local_base - LOCAL_START + caller->routine->local_bytes + routine->local_bytes > LARGEST_FRAME) {
        incident_fault(warp, call, first_lane(lanes), PTX_ILLEGAL_ADDRESS, "overflows its stack");
        return op;
    }
    Frame *frame = frame_push(warp, routine, op, lanes);
    const Term *argument = callee_of(call) + 1, *end = call->terms + call->term_count;
    for (uint32_t i = routine->result_count; i < routine->parameter_count && argument < end; i++, argument++)
        copy_parameter(warp, frame->local_base, routine->parameters[i], caller->local_base, argument->symbol, lanes);
    warp_park(warp, op + 1, warp->lanes & ~lanes, PATH_READY);
    warp_enter(warp, frame);
    warp->lanes = lanes;
    warp->stop = (const Op *)(UINTPTR_MAX - 1);
    return jump(warp, routine->ops, routine->ops);
}

/* Lanes with another callee come back to the call. */
static const Op *run_indirect_call(Warp *warp, const Op *op, Mask lanes) {
    ROW(uint64_t, addresses);
    term_read(warp, callee_of(op->instruction), addresses);
    uint64_t address = addresses[first_lane(lanes)], number = (address - FUNCTION_WINDOW) / FUNCTION_SPACING;
    const Routine *routine = table_get(&warp->block->launch->kernel->routines, number, NO_TEXT);
    if (!routine || routine->symbol->is_entry || address % FUNCTION_SPACING) {
        incident_fault(warp, op->instruction, first_lane(lanes), PTX_ILLEGAL_ADDRESS,
                       "calls through a pointer to no device function");
        return op;
    }
    Mask others = lanes & WHERE(64, addresses[lane] != address);
    warp_park(warp, op, others, PATH_READY);
    warp->lanes &= ~others;
    return enter(warp, op, routine, lanes & ~others);
}

static const Op *run_call(Warp *warp, const Op *op, Mask lanes) {
    const Term *callee = callee_of(op->instruction);
    if (callee->kind == TERM_REGISTER)
        return run_indirect_call(warp, op, lanes);
    const Routine *routine = table_get(&warp->block->launch->kernel->routines, callee->symbol->number, NO_TEXT);
    return routine ? enter(warp, op, routine, lanes) : library_function(op->instruction)(warp, op, lanes);
}

static const Op *run_exit(Warp *warp, const Op *op, Mask lanes) {
    const Op *next = warp_leave(warp, op, lanes);
    if (next != PARKED)
        warp_park(warp, next, warp->lanes, PATH_READY);
    for (Frame *frame = warp->frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        frame_drop_lanes(warp, frame, lanes);
    }
    if ((warp->alive &= ~lanes))
        meetings_resume(warp);
    barriers_note_exit(warp);
    return PARKED;
}

static const Op *run_return(Warp *warp, const Op *op, Mask lanes) {
    Frame *frame = warp->frame, *caller = frame->caller;
    if (!caller)
        return run_exit(warp, op, lanes);
    const Term *results = frame->call->instruction->terms;
    for (uint32_t i = 0; i < frame->routine->result_count && results[i].is_listed; i++)
        copy_parameter(warp, caller->local_base, results[i].symbol, frame->local_base, frame->routine->parameters[i],
                       lanes);
    warp_park(warp, op + 1, warp->lanes & ~lanes, PATH_READY);
    warp_enter(warp, caller);
    warp_park(warp, frame->call + 1, lanes, PATH_READY);
    frame_drop_lanes(warp, frame, lanes);
    return PARKED;
}

static const Op *run_trap(Warp *warp, const Op *op, Mask lanes) {
    incident_fault(warp, op->instruction, first_lane(lanes), PTX_TRAP, "executes a trap");
    return op;
}

const Op *run_unsupported(Warp *warp, const Op *op, Mask lanes) {
    incident_fault(warp, op->instruction, first_lane(lanes), PTX_UNSUPPORTED, op->instruction->unsupported);
    return op;
}

const Op *run_nothing(Warp *warp, const Op *op, Mask lanes) {
    (void)warp, (void)lanes;
    return op + 1;
}

static const Op *run_fence(Warp *warp, const Op *op, Mask lanes) {
    (void)lanes;
    order_release(warp, true);
    atomic_thread_fence(memory_order_seq_cst);
    return op + 1;
}

/* A warp's cycles go by faster the more often it looks, so that a wait for some takes no time and runs repeat. */
const Op *run_clock(Warp *warp, const Op *op, Mask lanes) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    warp->clock += warp->clock_step = least(warp->clock_step + 16, LONGEST_CLOCK_STEP);
    bool is_timer = special_named(sources_of(op->instruction)->name)->detail;
    ROW(uint64_t, times);
    ALL (lane)
        times[lane] = is_timer ? (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec : warp->clock;
    term_write(warp, op->instruction->terms, times, lanes);
    return op + 1;
}

#define CACHES "global local param const L1 L2 L2::evict_last L2::evict_normal tensormap"

const Form control_forms[] = {
    {"bra", "uni", "j", .run = run_branch, .traits = TRAIT_JUMPS},
    {"brx.idx", "uni", "iJ", .run = run_table, .traits = TRAIT_JUMPS},
    {"call", "uni", "", .run = run_call, .traits = TRAIT_CALLS},
    {"ret", "uni", "", .run = run_return, .traits = TRAIT_ENDS},
    {"exit", "", "", .run = run_exit, .traits = TRAIT_ENDS},
    {"trap", "", "", .run = run_trap, .traits = TRAIT_ENDS},
    {"brkpt", "", "", .run = run_trap, .traits = TRAIT_ENDS},
    {"membar", "cta gl sys", "", .run = run_fence},
    {"fence", "sc acq_rel acquire release cta cluster gpu sys mbarrier_init", "", .run = run_fence},
    {"fence.proxy", "alias async global shared::cta shared::cluster", "", .run = run_nothing},
    {"nanosleep.u32", "", "t", .run = run_nothing},
    {"griddepcontrol", "launch_dependents wait", "", .run = run_nothing},
    {"pmevent", "mask", "i", .run = run_nothing},
    {"prefetch", CACHES, "a", .run = run_nothing},
    {"prefetchu", CACHES, "a", .run = run_nothing},
    {"applypriority", CACHES, "ai", .run = run_nothing},
    {"createpolicy.b64", "fractional L2::evict_last L2::evict_normal L2::evict_first L2::evict_unchanged", "l=?x",
     .run = run_nothing},
    {0},
};
