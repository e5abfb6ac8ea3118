#include "analyzer/engine/state/streams.h"

#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/run.h"

enum { MAX_WORK = 24, MAX_FOLLOWERS = 24 };

bool stream_is_default(Value stream) {
    return value_is_constant(stream) && stream.term.constant <= STREAM_LEGACY;
}

static bool is_nameless(Value handle) {
    const Region *region = value_region(handle);
    return region ? region->kind != REGION_STREAM && region->kind != REGION_EVENT : !value_is_constant(handle);
}

static bool is_blocking_stream(const State *state, Value handle) {
    Region *region = value_region(handle);
    return !region || (region->kind == REGION_STREAM && !state_traits(state, region).non_blocking);
}

/* Whether `handle` may have to wait for the work. The default stream and the blocking ones wait for each other. */
static bool precedes(const State *state, const Work *work, Value handle) {
    int count = 0;
    for (const Follower *follower = work->followers; follower; follower = follower->next) {
        Value other = follower->handle;
        if (value_equal(other, handle) || is_nameless(other) || is_nameless(handle) || ++count > MAX_FOLLOWERS ||
            (stream_is_default(handle) && is_blocking_stream(state, other)) ||
            (stream_is_default(other) && is_blocking_stream(state, handle)))
            return true;
    }
    return false;
}

static bool is_followed_by(const Work *work, Value handle) {
    for (const Follower *follower = work->followers; follower; follower = follower->next)
        if (value_equal(follower->handle, handle))
            return true;
    return false;
}

static const Work *with_rest(Engine *engine, Work work, const Work *rest) {
    work.next = rest;
    return arena_copy(&engine->arena, &work, sizeof work);
}

static const Work *add_follower(State *state, const Work *work, Value leader, Value follower) {
    if (!work)
        return NULL;
    const Work *rest = add_follower(state, work->next, leader, follower);
    Work changed = *work;
    if (precedes(state, work, leader) && !is_followed_by(work, follower))
        changed.followers = ARENA_NEW(&state->engine->arena, Follower, follower, work->followers);
    return rest == work->next && changed.followers == work->followers ? work : with_rest(state->engine, changed, rest);
}

void streams_enqueue(State *state, Value stream) {
    if (stream_is_default(stream))
        state->process.work = add_follower(state, state->process.work, stream, stream);
}

void streams_record(State *state, Value event, Value stream) {
    streams_enqueue(state, stream);
    state->process.work = add_follower(state, state->process.work, stream, event);
}

void streams_follow(State *state, Value stream, Value event) {
    state->process.work = add_follower(state, state->process.work, event, stream);
}

static bool host_can_spoil(const State *state, Value pointer) {
    MemorySpace space = state_space(state, pointer);
    const ApiFunction *maker = space == SPACE_DEVICE ? pointer.region->api : NULL;
    return space == SPACE_PINNED || space == SPACE_MANAGED || (maker && maker->flags & API_ASYNC);
}

static const Work *newest(Engine *engine, const Work *work, int count) {
    if (!work || !count)
        return NULL;
    const Work *rest = newest(engine, work->next, count - 1);
    return rest == work->next ? work : with_rest(engine, *work, rest);
}

void streams_use(State *state, Value stream, Value start, Term bytes, bool writes, const char *name) {
    if (host_can_spoil(state, start))
        streams_use_unstaged(state, stream, start, bytes, writes, name);
}

void streams_use_unstaged(State *state, Value stream, Value start, Term bytes, bool writes, const char *name) {
    Engine *engine = state->engine;
    if (state->process.capture.location)
        return;
    engine->ownership_changes++;
    Work work = {start, bytes, writes, current_site(state), name, ARENA_NEW(&engine->arena, Follower, stream, NULL),
                 NULL};
    state->process.work = with_rest(engine, work, newest(engine, state->process.work, MAX_WORK));
}

static const Work *not_preceding(State *state, const Work *work, Value handle) {
    if (!work)
        return NULL;
    const Work *rest = not_preceding(state, work->next, handle);
    if (precedes(state, work, handle))
        return rest;
    return rest == work->next ? work : with_rest(state->engine, *work, rest);
}

void streams_wait_for(State *state, Value stream_or_event) {
    state->process.work = not_preceding(state, state->process.work, stream_or_event);
}

void streams_wait_for_all(State *state) {
    state->engine->full_waits++;
    state->process.work = NULL;
}

static bool covers(const State *state, const Work *work, Value address) {
    Term distance = term_subtract(&state->engine->terms, address.term, work->start.term);
    Value size = state_traits(state, address.region).size;
    bool is_whole = term_is(work->start.term, 0) && size.kind == VALUE_NUMBER && term_equal(size.term, work->bytes);
    const Symbol *index = term_symbol(&state->engine->terms, distance);
    Range range = facts_range(state, distance);
    bool is_swept = index && index->widened_by && range.low > INT64_MIN && range.low <= 0 && range.high >= 0 &&
                    range.high < INT32_MAX;
    return is_whole || is_swept || term_is(distance, 0) ||
           (facts_decide(state, IR_GREATER_EQUAL, distance) == TRUTH_YES &&
            facts_compare(state, distance, IR_LESS, work->bytes) == TRUTH_YES);
}

const Work *streams_conflict(const State *state, Value address, bool anywhere, bool writes) {
    for (const Work *work = state->process.work; work; work = work->next)
        if (work->start.region == value_region(address) && (writes || work->writes) &&
            (anywhere || covers(state, work, address)))
            return work;
    return NULL;
}

static const Work *find_alike(const Work *list, const Work *work) {
    while (list && (!value_equal(list->start, work->start) || list->site.location != work->site.location))
        list = list->next;
    return list;
}

static bool all_within(const Work *some, const Work *list) {
    while (some && find_alike(list, some))
        some = some->next;
    return !some;
}

bool work_equal(const Work *a, const Work *b) {
    return a == b || (all_within(a, b) && all_within(b, a));
}

const Work *work_common(Engine *engine, const Work *a, const Work *b) {
    if (!a || a == b)
        return a;
    const Work *rest = work_common(engine, a->next, b);
    const Work *alike = find_alike(b, a);
    if (!alike)
        return rest;
    Work joined = *a;
    for (const Follower *follower = alike->followers; follower; follower = follower->next)
        if (!is_followed_by(&joined, follower->handle))
            joined.followers = ARENA_NEW(&engine->arena, Follower, follower->handle, joined.followers);
    return with_rest(engine, joined, rest);
}
