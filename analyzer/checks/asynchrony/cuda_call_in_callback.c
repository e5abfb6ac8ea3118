#include "analyzer/checks/common/describe.h"

extern const Check cuda_call_in_callback;

enum { MAX_WAITS = 256 };

typedef struct {
    Value object;
    Site site;
    Site callback;      /* if a callback waits for the object at `site` */
    const char *callee; /* if the CUDA call at `site` holds it up */
} Wait;

/* Threads are not run in the order in which they really run, so the two kinds are matched when the root ends. */
typedef struct {
    Wait all[MAX_WAITS];
    guint count;
} Waits;

#define BLOCKED_MESSAGE "%s is called by a thread that a stream callback waits for"

static bool check_call(const Call *call) {
    Site callback = call->state->thread.callback;
    if (!callback.location)
        return false;
    claim(call->state, (Claim){.rule = RULE_CUDA_CALL_IN_CALLBACK}, "%s is called from a stream callback",
          describe_call(call));
    return true;
}

static Finding *note_wait(Finding *finding, Site callback, Site wait) {
    finding_note_at(finding, callback, "the callback is enqueued here");
    finding_note_at(finding, wait, "the callback waits here");
    return finding;
}

static bool check_blocking(const Blocking *blocking) {
    State *state = blocking->state;
    Waits *waits = check_data(state->engine, &cuda_call_in_callback);
    Site callback = state->thread.callback;
    if (blocking->object.kind == VALUE_UNDEFINED && callback.location)
        note_wait(claim(state, (Claim){.rule = RULE_CUDA_CALL_IN_CALLBACK, .site = blocking->call}, BLOCKED_MESSAGE,
                        blocking->callee),
                  callback, current_site(state));
    if (blocking->object.kind != VALUE_POINTER || waits->count == MAX_WAITS || state->skipped_loop || state->failing)
        return false;
    if (blocking->callee)
        waits->all[waits->count++] = (Wait){blocking->object, blocking->call, .callee = blocking->callee};
    else if (callback.location)
        waits->all[waits->count++] = (Wait){blocking->object, current_site(state), .callback = callback};
    return false;
}

static void end_root(Engine *engine) {
    Waits *waits = check_data(engine, &cuda_call_in_callback);
    for (const Wait *wait = waits->all; wait < waits->all + waits->count; wait++)
        for (const Wait *holder = waits->all; wait->callback.location && holder < waits->all + waits->count; holder++)
            if (holder->callee && value_equal(holder->object, wait->object))
                finding_commit(engine, note_wait(finding_at(holder->site, RULE_CUDA_CALL_IN_CALLBACK, SEVERITY_ERROR,
                                                            BLOCKED_MESSAGE, holder->callee),
                                                 wait->callback, wait->site));
    waits->count = 0;
}

const Check cuda_call_in_callback = {
    .data_size = sizeof(Waits), .end_root = end_root, .call = check_call, .blocking = check_blocking};
