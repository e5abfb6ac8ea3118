/* Graph captures in progress. Captured work does not run, so it has timelines of its own. */
#ifndef INTERPOSER_STATE_CAPTURES_H
#define INTERPOSER_STATE_CAPTURES_H

#include "interposer/state/handles.h"

typedef struct Capture {
    uint32_t id;
    StackId begun;
    Footprint footprint;
    struct Capture *next;
} Capture;

void capture_begin(Handle *stream, StackId stack);
/* A stream that waits for a captured event joins its capture, if that is still going on. */
void capture_join(Handle *stream, uint32_t id);
void capture_add_touch(uint32_t id, const Touch *touch);
/* `graph` is 0 if the capture failed. */
void capture_end(uint32_t id, uintptr_t graph);

const Capture *capture_find(uint32_t id);
const Capture *capture_newest(void);

/* For a node that is added by a call of its own. */
void graph_add_touch(uintptr_t graph, const Touch *touch);
void graph_instantiate(uintptr_t executable, uintptr_t graph);
/* After an edit, what was captured no longer says what a graph does. */
void graph_forget(uintptr_t graph);

#endif
