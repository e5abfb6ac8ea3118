#include "analyzer/engine/values/arena.h"

#include <string.h>

enum { BLOCK_BYTES = 32 << 10, ALIGNMENT = 8 };

void *arena_alloc(Arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > arena->left) {
        arena->left = MAX(bytes, (size_t)BLOCK_BYTES);
        arena->next = g_malloc0(arena->left);
        arena->blocks = g_slist_prepend(arena->blocks, arena->next);
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *from, size_t bytes) {
    return memcpy(arena_alloc(arena, bytes), from, bytes);
}

void arena_clear(Arena *arena) {
    g_slist_free_full(arena->blocks, g_free);
    *arena = (Arena){0};
}
