/* From an address to the object that it is in. The host keeps its objects far apart, so an address just outside one is
 * an overrun of that one. */
#include "interposer/ptx/machine/span.h"

#include "interposer/common/processor.h"
#include "interposer/ptx/machine/written.h"

enum { RECENT_SHIFT = 16 };

static bool is_global_variable(const Root *root) {
    return root->kind == ROOT_VARIABLE && !root->symbol->is_function &&
           (root->symbol->space == SPACE_GLOBAL || root->symbol->space == SPACE_CONST);
}

/* 0 for a root that is not in global memory. The caller holds the lock. */
static uint64_t root_address(PtxLaunch *launch, const Root *root) {
    uint64_t address = 0;
    if (root->kind == ROOT_ARGUMENT)
        memcpy(&address, launch->arguments + root->offset, sizeof address);
    else if (is_global_variable(root))
        address = launch->host.locate(launch->host.self, &root->symbol->variable);
    return address;
}

/* Nothing can race on what is only read. Should this be wrong, the first store corrects it. */
static bool may_be_written(PtxLaunch *launch, const View *view) {
    EACH (root, launch->kernel->written_roots)
        if (root_address(launch, root) - view->start <= view->size)
            return true;
    return launch->kernel->writes_anywhere;
}

static View *view_of_object(PtxLaunch *launch, const PtxObject *object) {
    const PtxConfiguration *configuration = &launch->configuration;
    View *view = table_get(&launch->views_by_start, object->start, NO_TEXT);
    if (!view || view->size != object->size || view->bytes != object->bytes ||
        view->object_written != object->written) {
        const Symbol *symbol = (const Symbol *)object->variable;
        view = *PUSH(&launch->arena, launch->views, NEW(&launch->arena, View, 1));
        *view = (View){object->start,
                       object->size,
                       object->bytes,
                       configuration->watches_unwritten ? object->written : NULL,
                       .object_written = object->written,
                       .may_adjoin = object->may_adjoin,
                       .area = symbol && symbol->space == SPACE_CONST ? AREA_CONSTANT : AREA_GLOBAL,
                       .symbol = symbol ? symbol->variable.name : NULL,
                       .leaves_footprint = configuration->wants_footprint};
        view->is_watched = configuration->watches_races && view->area == AREA_GLOBAL && may_be_written(launch, view);
        table_set(&launch->views_by_start, &launch->arena, object->start, NO_TEXT, view);
        if (view->written)
            written_advance(view->written);
    }
    return view;
}

static View *ask_host(PtxLaunch *launch, uint64_t address) {
    PtxObject object;
    pthread_mutex_lock(&launch->lock);
    View *view = launch->host.find(launch->host.self, address, &object) ? view_of_object(launch, &object) : NULL;
    pthread_mutex_unlock(&launch->lock);
    return view;
}

View *view_find(Warp *warp, uint64_t address) {
    Block *block = warp->block;
    PtxLaunch *launch = block->launch;
    uint32_t range = (uint32_t)address >> SHARED_RANGE_BITS;
    switch (address >> 32 << 32) {
    case SHARED_WINDOW: return range && range < launch->kernel->shared.count ? &block->shared[range] : NULL;
    case PARAMETER_WINDOW: return launch->parameters;
    case WORKSPACE_WINDOW: return launch->workspace;
    default: break;
    }
    View **recent = &block->worker->recent_views[(address >> RECENT_SHIFT) % RECENT_VIEWS];
    if (!*recent || address - (*recent)->start >= (*recent)->size)
        *recent = ask_host(launch, address);
    return *recent;
}

static bool looks_like_pointer(uint64_t value) {
    return value >> 32 && !(value >> ADDRESS_BITS);
}

View *view_of_roots(Warp *warp, const Instruction *instruction, bool *is_start) {
    PtxLaunch *launch = warp->block->launch;
    uint64_t pointer = 0;
    for (int i = 0; instruction->roots && i < instruction->roots->count; i++) {
        const Root *root = &instruction->roots->roots[i];
        if (root->kind != ROOT_ARGUMENT && !is_global_variable(root))
            return NULL;
        pthread_mutex_lock(&launch->lock);
        uint64_t value = root_address(launch, root);
        pthread_mutex_unlock(&launch->lock);
        if (looks_like_pointer(value) && pointer)
            return NULL;
        pointer = looks_like_pointer(value) ? value : pointer;
    }
    View *view = pointer ? view_find(warp, pointer) : NULL;
    *is_start = view && view->start == pointer && !view->may_adjoin;
    return view;
}

void memory_forget_views(Worker *worker) {
    memset(worker->views, 0, worker->launch->kernel->sites.count * sizeof(View *));
    memset(worker->recent_views, 0, sizeof worker->recent_views);
    memset(worker->recent_textures, 0, sizeof worker->recent_textures);
}
