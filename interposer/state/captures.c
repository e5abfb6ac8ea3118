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

void capture_begin(Handle *stream, StackId stack) {
    Capture *capture = storage_take(sizeof *capture);
    capture->id = ++last_id;
    capture->begun = stack;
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

static void add_touch(Footprint *footprint, const Touch *touch) {
    if (footprint->count < GRAPH_TOUCHES)
        footprint->touches[footprint->count++] = *touch;
}

void capture_add_touch(uint32_t id, const Touch *touch) {
    Capture *capture = *link_to(id);
    if (capture)
        add_touch(&capture->footprint, touch);
}

static void add_graph(uintptr_t value, const Footprint *footprint) {
    Handle *graph = handle_add(value, RESOURCE_GRAPH);
    graph->footprint = storage_take(sizeof *footprint);
    *graph->footprint = *footprint;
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
        add_graph(graph, &capture->footprint);
    *link = capture->next;
    storage_give(capture, sizeof *capture);
}

void graph_add_touch(uintptr_t graph, const Touch *touch) {
    if (!handle_find(graph, RESOURCE_GRAPH))
        add_graph(graph, &(Footprint){0});
    add_touch(handle_find(graph, RESOURCE_GRAPH)->footprint, touch);
}

void graph_instantiate(uintptr_t executable, uintptr_t graph) {
    graph_forget(executable);
    const Handle *source = handle_find(graph, RESOURCE_GRAPH);
    if (source)
        add_graph(executable, source->footprint);
}

void graph_forget(uintptr_t graph) {
    Handle *handle = handle_find(graph, RESOURCE_GRAPH);
    if (handle)
        handle_forget(handle);
}
