#include "interposer/state/order.h"

#include "interposer/state/lock.h"
#include "interposer/state/storage.h"

#include <stdatomic.h>

/* A retired timeline is reused, and its work forgotten, only when this many more have been retired. */
enum { RETIRED_KEPT = 64 };

static _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t last_ticket;
static uint64_t fence, completed_fence;
static Timeline *timelines, *oldest_retired, *newest_retired;
static int retired_count;

static struct {
    Timeline *legacy;
    Clock blocking_work; /* submitted since the legacy stream's last work */
} devices[MAX_DEVICES];

bool order_is_complete(Moment moment) {
    return moment.ticket <= moment.timeline->completed || moment.ticket <= completed_fence;
}

static void complete_moment(Moment moment) {
    if (!order_is_complete(moment))
        moment.timeline->completed = moment.ticket;
}

__attribute__((noinline)) static void make_room(Clock *clock) {
    int kept = 0, oldest = 0;
    for (int i = 0; i < clock->count; i++)
        if (!order_is_complete(clock->moments[i]))
            clock->moments[kept++] = clock->moments[i];
    clock->count = kept;
    if (kept < CLOCK_MOMENTS)
        return;
    for (int i = 1; i < kept; i++)
        if (clock->moments[i].ticket < clock->moments[oldest].ticket)
            oldest = i;
    complete_moment(clock->moments[oldest]);
    clock->moments[oldest] = clock->moments[--clock->count];
}

static void add_moment(Clock *clock, Moment moment) {
    if (order_is_complete(moment))
        return;
    for (int i = 0; i < clock->count; i++) {
        if (clock->moments[i].timeline == moment.timeline) {
            if (clock->moments[i].ticket < moment.ticket)
                clock->moments[i].ticket = moment.ticket;
            return;
        }
    }
    if (clock->count == CLOCK_MOMENTS)
        make_room(clock);
    clock->moments[clock->count++] = moment;
}

static void add_clock(Clock *clock, const Clock *other) {
    for (int i = 0; i < other->count; i++)
        add_moment(clock, other->moments[i]);
}

static void add_timeline(Clock *clock, Timeline *timeline) {
    add_clock(clock, &timeline->clock);
    add_moment(clock, (Moment){timeline, timeline->last});
}

__attribute__((noinline)) Timeline *timeline_create(int device, bool blocking) {
    Timeline *timeline;
    if (retired_count > RETIRED_KEPT) {
        timeline = oldest_retired;
        oldest_retired = timeline->next_retired;
        retired_count--;
        order_complete(timeline);
    } else {
        timeline = storage_take(sizeof *timeline);
        timeline->next = timelines;
        timelines = timeline;
    }
    timeline->device = device;
    timeline->blocking = blocking;
    timeline->capture = 0;
    return timeline;
}

void timeline_retire(Timeline *timeline) {
    if (retired_count++)
        newest_retired->next_retired = timeline;
    else
        oldest_retired = timeline;
    newest_retired = timeline;
}

Timeline *timeline_legacy(int device) {
    if (!devices[device].legacy)
        devices[device].legacy = timeline_create(device, false);
    return devices[device].legacy;
}

void order_prepare(Timeline *timeline) {
    Timeline *legacy = devices[timeline->device].legacy;
    Clock *blocking_work = &devices[timeline->device].blocking_work;
    if (timeline == legacy && blocking_work->count) {
        add_clock(&timeline->clock, blocking_work);
        blocking_work->count = 0;
    } else if (timeline->blocking && legacy) {
        add_timeline(&timeline->clock, legacy);
    }
}

uint64_t order_last_ticket(void) {
    return atomic_load_explicit(&last_ticket, memory_order_relaxed);
}

Moment order_submit(Timeline *timeline) {
    order_prepare(timeline);
    timeline->last = order_last_ticket() + 1;
    atomic_store_explicit(&last_ticket, timeline->last, memory_order_relaxed);
    if (timeline->blocking)
        add_timeline(&devices[timeline->device].blocking_work, timeline);
    return (Moment){timeline, timeline->last};
}

void order_record(Timeline *timeline, Clock *event) {
    order_submit(timeline);
    event->count = 0;
    add_timeline(event, timeline);
}

void order_wait(Timeline *timeline, const Clock *event) {
    add_clock(&timeline->clock, event);
    order_submit(timeline);
}

void order_fence(void) {
    fence = last_ticket;
}

void order_complete_clock(const Clock *clock) {
    completed_fence = fence;
    for (int i = 0; i < clock->count; i++)
        complete_moment(clock->moments[i]);
}

void order_complete(Timeline *timeline) {
    order_complete_clock(&timeline->clock);
    timeline->clock.count = 0;
    timeline->completed = timeline->last;
}

void order_complete_device(int device) {
    for (Timeline *timeline = timelines; timeline; timeline = timeline->next)
        if (timeline->device == device)
            order_complete(timeline);
}

void order_complete_all(void) {
    for (Timeline *timeline = timelines; timeline; timeline = timeline->next)
        order_complete(timeline);
}

bool order_precedes(Moment moment, const Timeline *timeline) {
    if (moment.timeline == timeline || moment.ticket <= fence || order_is_complete(moment))
        return true;
    for (int i = 0; i < timeline->clock.count; i++)
        if (timeline->clock.moments[i].timeline == moment.timeline)
            return timeline->clock.moments[i].ticket >= moment.ticket;
    return false;
}
