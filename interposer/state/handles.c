#include "interposer/state/handles.h"

#include "interposer/state/storage.h"

static RangeMap handles;
static Graveyard graveyard;

/* A card's textures and surfaces are small numbers, which the two kinds share. */
static uintptr_t key_of(uintptr_t value, ResourceKind kind) {
    return kind == RESOURCE_SURFACE && value <= UINT32_MAX ? value | UINT64_C(1) << 62 : value;
}

Handle *handle_find(uintptr_t value, ResourceKind kind) {
    Handle *handle = (Handle *)range_at(&handles, key_of(value, kind));
    return handle && handle->resource.kind == kind ? handle : NULL;
}

Handle *handle_first(void) {
    return (Handle *)range_from(&handles, 0);
}

Handle *handle_after(const Handle *handle) {
    return (Handle *)range_after(&handles, &handle->resource.range);
}

Handle *handle_add(uintptr_t value, ResourceKind kind) {
    Handle *handle = (Handle *)range_at(&handles, key_of(value, kind));
    if (handle)
        handle_forget(handle);
    handle = storage_take(sizeof *handle);
    handle->resource =
        (Resource){.range = {.start = key_of(value, kind), .size = 1}, .kind = kind, .device = ANY_DEVICE};
    range_insert(&handles, &handle->resource.range);
    return handle;
}

void handle_release(Handle *handle, const ApiFunction *releaser, StackId stack) {
    handle->resource.releaser = releaser;
    handle->resource.released = stack;
    if (handle->timeline)
        timeline_retire(handle->timeline);
    handle->timeline = NULL;
    footprint_clear(&handle->footprint);
    Resource *oldest = graveyard_bury(&graveyard, &handle->resource);
    if (oldest)
        handle_forget((Handle *)oldest);
}

void handle_revive(Handle *handle) {
    handle->resource.releaser = NULL;
    graveyard_remove(&graveyard, &handle->resource);
}

void handle_forget(Handle *handle) {
    if (handle->timeline)
        timeline_retire(handle->timeline);
    if (handle->captured)
        timeline_retire(handle->captured);
    storage_give(handle->recorded, sizeof *handle->recorded);
    footprint_clear(&handle->footprint);
    graveyard_remove(&graveyard, &handle->resource);
    range_remove(&handles, &handle->resource.range);
    storage_give(handle, sizeof *handle);
}
