/* Streams, events, graphs, textures, surfaces and contexts, by the value of their handle. */
#ifndef INTERPOSER_STATE_HANDLES_H
#define INTERPOSER_STATE_HANDLES_H

#include "interposer/state/footprint.h"
#include "interposer/state/memory.h"

/* The memory that a graph's nodes use. */
typedef struct {
    Resource resource;
    Timeline *timeline;  /* a stream's */
    Timeline *captured;  /* takes the stream's work while it is being captured */
    Clock *recorded;     /* an event's last record or an executable graph's last launch, or NULL */
    uint32_t capture;    /* in which the event was last recorded, or 0 */
    bool opaque;         /* an event that is recorded where cudaguard cannot see it; a texture with a twin */
    Footprint footprint; /* a graph's */
    uintptr_t memory;    /* that a texture or a surface shows */
} Handle;

/* Live or destroyed. */
Handle *handle_find(uintptr_t value, ResourceKind kind);
Handle *handle_first(void);
Handle *handle_after(const Handle *handle);

Handle *handle_add(uintptr_t value, ResourceKind kind);
void handle_release(Handle *handle, const ApiFunction *releaser, StackId stack);
void handle_revive(Handle *handle);
void handle_forget(Handle *handle);

static inline bool handle_is_live(const Handle *handle) {
    return handle && !handle->resource.releaser;
}

#endif
