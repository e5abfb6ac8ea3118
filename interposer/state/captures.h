/* Graph captures in progress. Captured work does not run, so it has timelines of its own. */
#ifndef INTERPOSER_STATE_CAPTURES_H
#define INTERPOSER_STATE_CAPTURES_H

#include "interposer/state/call.h"

enum { STRAYS_KEPT = 64 };

/* An argument of a kernel that the capturing thread launched on the default stream. */
typedef struct {
    const Kernel *kernel;
    uintptr_t address;
    StackId stack;
    int argument;
} Stray;

typedef struct Capture {
    uint32_t id;
    StackId begun;
    const Thread *thread;
    Footprint footprint;
    int stray_count;
    Stray strays[STRAYS_KEPT];
    struct Capture *next;
} Capture;

void capture_begin(Handle *stream, const Thread *thread, StackId stack);
/* A stream that waits for a captured event joins its capture, if that is still going on. */
void capture_join(Handle *stream, uint32_t id);
void capture_add_touch(uint32_t id, const Touch *touch);
/* For a launch that has succeeded. */
void capture_note_strays(Call *call);
/* `graph` is 0 if the capture failed. */
void capture_end(uint32_t id, uintptr_t graph);

const Capture *capture_find(uint32_t id);
const Capture *capture_newest(void);
/* The newest that the thread began, or NULL. */
const Capture *capture_of(const Thread *thread);

/* For a node that is added by a call of its own. */
void graph_add_touch(uintptr_t graph, const Touch *touch);
/* A new graph, or an executable one, that does what `source` does. That may be 0. */
Handle *graph_begin(uintptr_t graph, uintptr_t source);

#endif
