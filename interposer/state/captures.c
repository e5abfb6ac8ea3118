#include "interposer/state/captures.h"

#include "interposer/state/storage.h"

static Capture *captures;
static uint32_t last_id;

static Capture **link_to(uint32_t id) {
    Capture **link = &captures;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

const Capture *capture_find(uint32_t id) {
    return *link_to(id);
}

const Capture *capture_newest(void) {
    return captures;
}

const Capture *capture_of(const Thread *thread) {
    const Capture *capture = captures;
    while (capture && capture->thread != thread)
        capture = capture->next;
    return capture;
}

void capture_begin(Handle *stream, const Thread *thread, StackId stack) {
    Capture *capture = storage_take(sizeof *capture);
    capture->id = ++last_id;
    capture->begun = stack;
    capture->thread = thread;
    capture->next = captures;
    captures = capture;
    capture_join(stream, capture->id);
}

void capture_join(Handle *stream, uint32_t id) {
    if (stream->captured || !capture_find(id))
        return;
    stream->captured = timeline_create(0, false);
    stream->captured->capture = id;
}

void capture_add_touch(uint32_t id, const Touch *touch) {
    Capture *capture = *link_to(id);
    if (capture)
        footprint_add(&capture->footprint, touch);
}

void capture_note_strays(Call *call) {
    Capture *capture = (Capture *)capture_of(call->thread);
    if (!capture || call->timeline->capture || call->stream_value != 0)
        return;
    for (const Use *use = call->uses; use < call->uses + call->use_count; use++)
        if (memory_is_live(use->allocation) && capture->stray_count < STRAYS_KEPT)
            capture->strays[capture->stray_count++] =
                (Stray){call->launch.kernel, use->touch.address, call_stack(call), use->argument};
}

/* What a capture allocated and released again is nobody else's business, if it has a pool of its own or the memory
 * went to another of its arrays. */
static bool is_temporary(const Touch *touch) {
    const Allocation *block = touch->block ? memory_block_at(touch->address) : NULL;
    return block && (touch->mode == TOUCH_ALLOCATES ||
                     ((block->replayed || (touch->is_scratch && block->captured)) && block->serial != touch->block));
}

/* One that is not known to be alive was made out of sight. */
static Handle *live_graph(uintptr_t value) {
    Handle *graph = handle_find(value, RESOURCE_GRAPH);
    return handle_is_live(graph) ? graph : handle_add(value, RESOURCE_GRAPH);
}

static void add_touches(Handle *graph, const Footprint *footprint) {
    for (int i = 0; i < footprint->count; i++)
        if (!is_temporary(&footprint->touches[i]))
            footprint_add(&graph->footprint, &footprint->touches[i]);
}

void capture_end(uint32_t id, uintptr_t graph) {
    for (Handle *stream = handle_first(); stream; stream = handle_after(stream)) {
        if (stream->captured && stream->captured->capture == id) {
            order_complete(stream->captured);
            timeline_retire(stream->captured);
            stream->captured = NULL;
        }
    }
    Capture **link = link_to(id), *capture = *link;
    if (!capture)
        return;
    if (graph)
        add_touches(live_graph(graph), &capture->footprint);
    *link = capture->next;
    footprint_clear(&capture->footprint);
    storage_give(capture, sizeof *capture);
}

void graph_add_touch(uintptr_t graph, const Touch *touch) {
    footprint_add(&live_graph(graph)->footprint, touch);
}

Handle *graph_begin(uintptr_t graph, uintptr_t source) {
    Handle *made = handle_add(graph, RESOURCE_GRAPH);
    const Handle *original = handle_find(source, RESOURCE_GRAPH);
    if (original)
        add_touches(made, &original->footprint);
    return made;
}
