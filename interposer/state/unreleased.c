#include "interposer/state/unreleased.h"

#include "interposer/state/address_space.h"
#include "interposer/state/handles.h"
#include "interposer/state/modules.h"
#include "interposer/state/process.h"
#include "interposer/state/search.h"
#include "interposer/state/storage.h"

#include <stdlib.h>

typedef struct {
    Resource **items;
    size_t count;
} List;

static bool is_unreleased(const Resource *resource) {
    if (resource->kind == RESOURCE_MEMORY) {
        MemorySource source = ((const Allocation *)resource)->source;
        if (source == SOURCE_MAPPED || source == SOURCE_GRAPH)
            return false;
    }
    return resource->kind != RESOURCE_CONTEXT && resource->creator && !resource->releaser && !resource->blamed &&
           module_of_caller(resource->created).owner == OWNER_PROGRAM;
}

static void add(List *list, Resource *resource) {
    if (is_unreleased(resource) && list->items)
        list->items[list->count] = resource;
    list->count += is_unreleased(resource);
}

static void gather(List *list) {
    list->count = 0;
    for (Allocation *allocation = memory_from(0); allocation; allocation = memory_after(allocation))
        add(list, &allocation->resource);
    for (Handle *handle = handle_first(); handle; handle = handle_after(handle))
        add(list, &handle->resource);
}

static int by_place(const void *one, const void *other) {
    StackId a = (*(Resource *const *)one)->created, b = (*(Resource *const *)other)->created;
    return (a > b) - (a < b);
}

void unreleased_visit(void visit(Unreleased group)) {
    List all = {0};
    if (process.forked || channel_settings()->disabled >> RULE_LEAK & 1)
        return;
    gather(&all);
    size_t bytes = (all.count + 1) * sizeof *all.items;
    all.items = storage_take(bytes);
    gather(&all);
    qsort(all.items, all.count, sizeof *all.items, by_place);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end]->created == all.items[first]->created)
            end++;
        visit((Unreleased){all.items + first, end - first});
    }
    storage_give(all.items, bytes);
}

/* A card's textures and surfaces are numbers too small to search for. Those are taken for lost if one place has made
 * this many over the same memory. */
enum { MOST_VIEWS_OF_ONE_MEMORY = 4 };

static bool is_number(const Resource *resource) {
    return resource->kind >= RESOURCE_TEXTURE && !address_is_likely(resource->range.start);
}

static void want_repeats(Unreleased group) {
    uintptr_t memory = ((const Handle *)group.items[0])->memory;
    size_t alike = 0;
    for (size_t i = 0; i < group.count; i++)
        alike += is_number(group.items[i]) && ((const Handle *)group.items[i])->memory == memory;
    for (size_t i = 1; alike > MOST_VIEWS_OF_ONE_MEMORY && i < group.count; i++)
        group.items[i]->unfound = is_number(group.items[i]) && ((const Handle *)group.items[i])->memory == memory;
}

static void want_group(Unreleased group) {
    if (is_number(group.items[0])) {
        want_repeats(group);
        return;
    }
    for (size_t i = 0; i < group.count; i++)
        if (!group.items[i]->escaped && (group.count > 1 || group.items[i]->overwritten))
            search_want(group.items[i]);
}

static bool search_was_complete;

void unreleased_search(void) {
    unreleased_visit(want_group);
    search_was_complete = search_run();
}

bool unreleased_is_lost(const Resource *resource) {
    return search_was_complete && resource->unfound;
}
