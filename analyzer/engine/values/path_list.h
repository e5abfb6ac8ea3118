/* What a path has collected on its way. Paths that fork share what they had, and paths that merge join their lists,
 * both in constant time. */
#ifndef ANALYZER_ENGINE_VALUES_PATH_LIST_H
#define ANALYZER_ENGINE_VALUES_PATH_LIST_H

#include "analyzer/engine/values/arena.h"

#include <stdbool.h>

typedef struct PathList {
    void *item; /* NULL where two lists were joined */
    struct PathList *rest;
    struct PathList *other;
    bool drained;
} PathList;

PathList *path_list_add(Arena *arena, PathList *list, void *item);
PathList *path_list_join(Arena *arena, PathList *a, PathList *b);
/* Visits the items that no earlier drain of a list with the same tail has visited. */
void path_list_drain(PathList *list, void (*visit)(void *item, void *data), void *data);

#endif
