/* Memory that lives as long as one analysis and is freed all at once. */
#ifndef ANALYZER_ENGINE_VALUES_ARENA_H
#define ANALYZER_ENGINE_VALUES_ARENA_H

#include <glib.h>

typedef struct {
    GSList *blocks;
    char *next;
    size_t left;
} Arena;

/* The memory is zeroed. */
void *arena_alloc(Arena *arena, size_t bytes) G_GNUC_MALLOC __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *from, size_t bytes) __attribute__((returns_nonnull));
void arena_clear(Arena *arena);

#define ARENA_NEW(arena, type, ...) ((type *)arena_copy((arena), &(type){__VA_ARGS__}, sizeof(type)))

#endif
