/* What a copy or memset that has returned shows: how far it has come, and the pointers that it carries. */
#include "interposer/state/address_space.h"
#include "interposer/state/driver.h"
#include "interposer/state/process.h"
#include "interposer/state/storage.h"
#include "interposer/state/submissions.h"
#include "interposer/state/tracker.h"

#include <string.h>

/* Larger uploads are data, not structs or tables of pointers. */
enum { LARGEST_UPLOAD_SEARCHED = 2048 };
/* A generous bound. */
enum { STAGED_BYTES = 16 << 20 };

/* A side with no use is a symbol or an array. */
static MemorySpace space_of(const Use *use) {
    return !use ? SPACE_DEVICE : use->allocation ? use->allocation->space : SPACE_HOST;
}

/* An upload from pageable memory returns once its last part is in the driver's staging buffers. */
static Touch staged_part(Touch upload) {
    size_t arrived = upload.bytes > STAGED_BYTES ? upload.bytes - STAGED_BYTES : 0;
    upload.address += arrived;
    upload.bytes -= arrived;
    return upload;
}

static Clock newest_staged;
static uint64_t work_when_staged;

/* Nothing promises it, but the staged part has arrived by the time that the host has waited for later work. */
void track_staged_arrival(void) {
    if (!newest_staged.count || process.work == work_when_staged)
        return;
    order_complete_clock(&newest_staged);
    newest_staged.count = 0;
}

static void track_progress(const Call *call, const Use *to, const Use *from) {
    ApiReturn progress = api_transfer_return(call->function, space_of(to), space_of(from));
    if (progress == RETURNS_AT_ONCE || progress == RETURNS_STAGED)
        return;
    order_complete(call->timeline);
    if (progress == RETURNS_STAGED_IN_ORDER && to) {
        Touch unfinished = staged_part(to->touch);
        Moment moment = order_submit(call->timeline);
        memory_add_access(to->allocation, &unfinished, moment);
        newest_staged = (Clock){1, {moment}};
        work_when_staged = process.work;
        Stretch tail = {unfinished.address, unfinished.address + unfinished.bytes, DEED_WRITES};
        if (call->submission && unfinished.extent == EXTENT_EXACT)
            submissions_add_part(submissions_add((Call *)call, moment), &(Completion){.footprint = {&tail, 1}});
    }
}

static void search_upload(Allocation *target, const Touch *to, const char *source) {
    Embedded found = {.stack = to->stack};
    for (size_t at = 0; at + sizeof(uintptr_t) <= to->bytes; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, source + at, sizeof word);
        Allocation *named = memory_at(word);
        if (named) {
            named->resource.escaped = true;
        } else if (found.count < EMBEDDED_WORDS && address_is_likely(word)) {
            found.start = found.count ? found.start : to->address + at;
            found.end = to->address + at + sizeof word;
            found.values[found.count++] = word;
        }
    }
    if (found.count && target && !target->embedded) {
        target->embedded = storage_take(sizeof *target->embedded);
        *target->embedded = found;
    }
}

static bool overwrites(const Touch *to, const Embedded *embedded) {
    return to->address < embedded->end && embedded->start < to->address + to->bytes;
}

/* Notes the pointers that an upload carries to the device. The source is readable, since the copy succeeded. */
static void track_contents(const Call *call, const Use *to, const Use *from) {
    Allocation *target = to && memory_is_live(to->allocation) ? to->allocation : NULL;
    if (target && target->embedded && overwrites(&to->touch, target->embedded)) {
        storage_give(target->embedded, sizeof *target->embedded);
        target->embedded = NULL;
    }
    if (!from)
        return;
    const Touch *written = to ? &to->touch : &from->touch;
    bool is_from_host = from->allocation ? memory_is_live(from->allocation) && space_of(from) == SPACE_PINNED
                                         : from->side == SIDE_HOST && !call->timeline->capture;
    if (from->touch.extent == EXTENT_EXACT && is_from_host && from->touch.bytes <= LARGEST_UPLOAD_SEARCHED &&
        written->bytes == from->touch.bytes && (from->allocation || !driver_knows_address(from->touch.address)))
        search_upload(target, written, (const char *)from->touch.address);
}

void track_transfer(const Call *call) {
    const Use *use = call->uses, *end = use + call->use_count;
    if (use == end && call_does(call, API_COPY) && !call_is_flagged(call, API_ASYNC) && !call->timeline->capture)
        order_complete(call->timeline); /* it may have waited, though there was nothing to see */
    while (use < end) {
        const Use *to = use->touch.mode == TOUCH_WRITES ? use++ : NULL;
        const Use *from =
            use < end && use->touch.mode == TOUCH_READS && (!to || to->field == use->field) ? use++ : NULL;
        if (!call->timeline->capture)
            track_progress(call, to, from);
        track_contents(call, to, from);
    }
}
