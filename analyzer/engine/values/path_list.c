#include "analyzer/engine/values/path_list.h"

PathList *path_list_add(Arena *arena, PathList *list, void *item) {
    return ARENA_NEW(arena, PathList, .item = item, .rest = list);
}

PathList *path_list_join(Arena *arena, PathList *a, PathList *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return ARENA_NEW(arena, PathList, .rest = a, .other = b);
}

void path_list_drain(PathList *list, void (*visit)(void *item, void *data), void *data) {
    for (GSList *waiting = g_slist_prepend(NULL, list); waiting;) {
        PathList *node = waiting->data;
        waiting = g_slist_delete_link(waiting, waiting);
        for (; node && !node->drained; node = node->rest) {
            node->drained = true;
            if (node->item)
                visit(node->item, data);
            if (node->other)
                waiting = g_slist_prepend(waiting, node->other);
        }
    }
}
