/* The asynchronous work that a path has enqueued and not waited for, as far as it uses memory that the host can touch
 * or free too early. A stream or event that the engine cannot name may be any, so waiting for it ends all work. */
#ifndef ANALYZER_ENGINE_STATE_STREAMS_H
#define ANALYZER_ENGINE_STATE_STREAMS_H

#include "analyzer/engine/state/state.h"

enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };

/* A stream or event that cannot finish before some work does. */
typedef struct Follower {
    Value handle;
    const struct Follower *next;
} Follower;

typedef struct Work {
    Value start;
    Term bytes; /* that it certainly uses */
    bool writes;
    Site site;
    const char *name;
    const Follower *followers; /* its own stream is the last */
    const struct Work *next;
} Work;

/* `stream` is null for the default one. */
void streams_enqueue(State *state, Value stream);
void streams_use(State *state, Value stream, Value start, Term bytes, bool writes, const char *name);
/* The same for pageable memory too, which most calls are done with when they return. */
void streams_use_unstaged(State *state, Value stream, Value start, Term bytes, bool writes, const char *name);
void streams_record(State *state, Value event, Value stream);
void streams_follow(State *state, Value stream, Value event);
void streams_wait_for(State *state, Value stream_or_event);
void streams_wait_for_all(State *state);

/* Work that certainly uses the byte at `address`, or with `anywhere` a byte of its allocation; one of them writes. */
const Work *streams_conflict(const State *state, Value address, bool anywhere, bool writes);
bool stream_is_default(Value stream);

bool work_equal(const Work *a, const Work *b);
const Work *work_common(Engine *engine, const Work *a, const Work *b);

#endif
