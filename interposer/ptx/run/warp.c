/* Which lanes run next: those in the deepest call, and of those the ones furthest behind. They stop where other lanes
 * wait, and join them. Lanes that spin on memory are made to rest, so that those which they wait for can run. */
#include "interposer/common/hash.h"
#include "interposer/ptx/run/turns.h"

#include "interposer/ptx/watch/copies.h"
#include "interposer/ptx/watch/taint.h"

enum { TURNS_IN_STEP = 8 }; /* of a worker's fuel */
enum { COST_OF_A_TURN = 4 };
enum { LAPS_IN_A_TURN = 1024, SPINS_BEFORE_REST = 6, MOST_SPINS_IN_A_TURN = 64 };

static void make_local_room(Warp *warp, uint32_t top) {
    uint32_t needed = top - LOCAL_START;
    if (needed <= warp->local_capacity)
        return;
    needed = (uint32_t)greatest(needed, 2 * (uint64_t)warp->local_capacity);
    warp->local = heap_grow(warp->local, (size_t)warp->local_capacity * LANES, (size_t)needed * LANES);
    warp->local_capacity = needed;
}

static Frame *take_frame(Warp *warp, uint32_t bytes) {
    for (Frame **link = &warp->spare_frames, *frame; (frame = *link); link = &frame->caller) {
        if (frame->capacity >= bytes) {
            *link = frame->caller;
            return frame;
        }
    }
    Frame *frame = heap_take(sizeof *frame + bytes);
    frame->capacity = bytes;
    *(Mask *)(frame->registers + FRAME_TRUE) = ALL_LANES;
    return frame;
}

/* What a program may read without having written it is cleared, so that runs repeat. */
Frame *frame_push(Warp *warp, const Routine *routine, const Op *call, Mask lanes) {
    Frame *frame = take_frame(warp, routine->frame_bytes), *caller = call ? warp->frame : NULL;
    frame->caller = caller;
    frame->call = call;
    frame->routine = routine;
    frame->lanes = lanes;
    frame->depth = caller ? caller->depth + 1 : 0;
    frame->local_base = caller ? caller->local_base + caller->routine->local_bytes : LOCAL_START;
    if (routine->local_bytes) {
        make_local_room(warp, frame->local_base + routine->local_bytes);
        row_fill(frame->registers, FRAME_LOCAL, frame->local_base);
    }
    EACH (operand, routine->unset)
        memset(row_in(frame->registers, *operand), 0, holds_bytes(operand_holds(*operand)));
    return frame;
}

void frame_drop_lanes(Warp *warp, Frame *frame, Mask lanes) {
    if ((frame->lanes &= ~lanes))
        return;
    if (frame->taints)
        taint_drop_frame(warp, frame);
    frame->caller = warp->spare_frames;
    warp->spare_frames = frame;
}

void warp_start(Warp *warp) {
    const PtxLaunch *launch = warp->block->launch;
    const Routine *entry = launch->kernel->entry;
    warp->alive = (Mask)low_bits(ALL_LANES, launch->thread_count - warp->index * LANES);
    warp->released = warp->acquired = warp->spins = 0;
    warp->turn = KEEPS_GOING;
    warp->poll = warp->recent_polls[0] = warp->recent_polls[1] = warp->clock = warp->clock_step = 0;
    if (warp->copies)
        copies_clear(warp);
    memset(warp->met, 0, sizeof warp->met);
    warp->path_count = 1;
    warp->paths[0] = (Path){entry->ops, frame_push(warp, entry, NULL, warp->alive), warp->alive, PATH_READY};
    if (entry->local_bytes)
        memset(warp->local, 0, (size_t)entry->local_bytes * LANES);
}

void warp_clear(Warp *warp) {
    EACH_PATH (path, warp) {
        for (Frame *frame = path->frame, *caller; frame; frame = caller) {
            caller = frame->caller;
            frame_drop_lanes(warp, frame, path->lanes);
        }
    }
    for (Frame *frame = warp->spare_frames, *next; frame; frame = next) {
        next = frame->caller;
        heap_give(frame);
    }
    heap_give(warp->local);
    copies_clear(warp);
}

void warp_park(Warp *warp, const Op *op, Mask lanes, uint32_t state) {
    if (!lanes)
        return;
    EACH_PATH (path, warp) {
        if (path->op == op && path->frame == warp->frame && path->state == state) {
            path->lanes |= lanes;
            return;
        }
    }
    warp->paths[warp->path_count++] = (Path){op, warp->frame, lanes, state};
}

const Op *warp_wait(Warp *warp, const Op *op, Mask lanes, uint32_t state) {
    warp_park(warp, op, lanes, state);
    warp_park(warp, op + 1, warp->lanes & ~lanes, PATH_READY);
    return PARKED;
}

const Op *warp_leave(Warp *warp, const Op *op, Mask lanes) {
    warp->stop = NULL;
    return (warp->lanes &= ~lanes) ? op + 1 : PARKED;
}

void warp_note_poll(Warp *warp, const uint64_t values[LANES], Mask lanes) {
    uint64_t sum = lanes;
    ALL (lane)
        sum += choose_64(lanes, lane, values[lane], 0);
    warp->poll = hash_spread(warp->poll ^ sum) | 1;
    warp->has_polled = true;
}

static bool has_path(const Warp *warp, uint32_t state) {
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == state)
            return true;
    return false;
}

static void wake_resting(Warp *warp) {
    EACH_PATH (path, warp)
        path->state = path->state == PATH_RESTING ? PATH_READY : path->state;
}

/* A lap spins if it polled the same values as one of the last two. A loop that only looks at a flag now and then seems
 * to spin too, so a warp gives up its turn less and less often. */
static bool is_spinning(Warp *warp) {
    if (!warp->poll)
        return false;
    bool repeats = warp->poll == warp->recent_polls[0] || warp->poll == warp->recent_polls[1];
    warp->spins = repeats ? warp->spins + 1 : 0;
    warp->recent_polls[1] = warp->recent_polls[0];
    warp->recent_polls[0] = warp->poll;
    warp->poll = 0;
    return repeats;
}

const Op *warp_pause(Warp *warp, const Op *target) {
    bool spins = is_spinning(warp), is_over = warp->laps <= 0;
    bool rests =
        ((spins && warp->spins >= SPINS_BEFORE_REST) || (is_over && warp->has_polled)) && has_path(warp, PATH_READY);
    if (is_over && !warp->has_polled)
        wake_resting(warp);
    if (is_over)
        warp->turn = YIELDS;
    else if (spins && !rests && (!(warp->spins & (warp->spins - 1)) || warp->spins % MOST_SPINS_IN_A_TURN == 0))
        warp->turn = SPINS;
    else if (!rests)
        return target;
    warp_park(warp, target, warp->lanes,
              rests || (warp->has_polled && has_path(warp, PATH_RESTING)) ? PATH_RESTING : PATH_READY);
    return PARKED;
}

static bool runs_before(const Path *path, const Path *other) {
    return path->frame->depth != other->frame->depth ? path->frame->depth > other->frame->depth : path->op < other->op;
}

static const Path *find_next(Warp *warp) {
    const Path *best = NULL;
    EACH_PATH (path, warp)
        if (path->state == PATH_READY && (!best || runs_before(path, best)))
            best = path;
    return best;
}

/* Makes the next path the running one, with all that are at the same operation. */
static const Op *pick(Warp *warp) {
    const Path *best = find_next(warp);
    if (!best && has_path(warp, PATH_RESTING))
        best = (wake_resting(warp), find_next(warp));
    if (!best)
        return NULL;
    const Op *op = best->op;
    warp_enter(warp, best->frame);
    warp->lanes = 0;
    warp->stop = (const Op *)(UINTPTR_MAX - 1);
    for (Path *path = warp->paths + warp->path_count; path-- > warp->paths;) {
        if (path->state != PATH_READY || path->frame != warp->frame)
            continue;
        if (path->op == op) {
            warp->lanes |= path->lanes;
            *path = warp->paths[--warp->path_count];
        } else if (path->op < warp->stop) {
            warp->stop = path->op;
        }
    }
    return op;
}

INLINE Mask guarded_lanes(const Warp *warp, const Op *op) {
    return warp->lanes & (*(const Mask *)(warp->bases[BASE_FRAME] + op->guard) ^ op->flip);
}

static const Op *run_path(Warp *warp, const Op *op, int64_t *cost) {
    do {
        ++*cost;
        Mask lanes = guarded_lanes(warp, op);
        op = lanes ? op->run(warp, op, lanes) : op + 1;
    } while ((uintptr_t)op < (uintptr_t)warp->stop);
    return op;
}

/* A card runs a block's warps side by side, so a program may get right results for years though a barrier is missing.
 * It gets them here too if the warps keep in step, which is slower. They do where a race is known or would not be seen,
 * and at the start of the first block, which shows most races. */
static bool keeps_in_step(const Block *block) {
    return block->launch->may_race || (!block->index && block->busy_turns < TURNS_IN_STEP);
}

/* In step, a warp's turn holds only loads or only stores. */
static bool ends_step(Warp *warp, const Instruction *instruction) {
    unsigned traits = instruction->form->traits & (TRAIT_READS | TRAIT_WRITES), before = warp->step_traits;
    if ((traits != TRAIT_READS && traits != TRAIT_WRITES) || !is_common_memory(instruction->space))
        return false;
    warp->step_traits = traits;
    return before && before != traits && warp->block->ready != lane_bit(warp->index);
}

static const Op *run_path_slowly(Warp *warp, const Op *op, bool is_in_step, int64_t *cost) {
    do {
        ++*cost;
        Mask lanes = guarded_lanes(warp, op);
        if (is_in_step && lanes && ends_step(warp, op->instruction)) {
            warp->turn = STEPS;
            break;
        }
        op = warp->tainted_registers ? taint_step(warp, op, lanes) : lanes ? op->run(warp, op, lanes) : op + 1;
    } while ((uintptr_t)op < (uintptr_t)warp->stop && (is_in_step || warp->tainted_registers));
    return op;
}

void warp_run(Warp *warp) {
    Block *block = warp->block;
    if (warp->turn != STEPS) {
        warp->laps = LAPS_IN_A_TURN;
        warp->has_polled = false;
        warp->step_traits = 0;
    }
    warp->turn = KEEPS_GOING;
    int64_t cost = COST_OF_A_TURN;
    bool is_in_step = keeps_in_step(block);
    while (warp->turn == KEEPS_GOING && !block->is_stopped) {
        const Op *op = pick(warp);
        if (!op) {
            block->ready &= ~lane_bit(warp->index);
            break;
        }
        op = is_in_step || warp->tainted_registers ? run_path_slowly(warp, op, is_in_step, &cost)
                                                   : run_path(warp, op, &cost);
        if (op != PARKED)
            warp_park(warp, op, warp->lanes, PATH_READY);
    }
    block->worker->fuel -= cost;
}
