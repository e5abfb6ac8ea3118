#include "interposer/ptx/arena.h"

#include "interposer/common/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { VECTOR_ALIGNMENT = 32, FIRST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20, LEAST_MAPPED = 1 << 16 };

static _Noreturn void give_up(void) {
    fputs("cudaguard: there is no memory left to execute a kernel\n", stderr);
    abort();
}

void *sparse_take(size_t bytes) {
    if (bytes < LEAST_MAPPED)
        return heap_take(bytes);
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        give_up();
    return block;
}

void sparse_give(void *block, size_t bytes) {
    if (bytes < LEAST_MAPPED)
        heap_give(block);
    else if (block)
        munmap(block, bytes);
}

/* Not aligned_alloc: cudaguard knows only the blocks of malloc and calloc as CUDA's own, and would take a pointer in
 * any other for the program's hold on an allocation. The byte before the block says how far it was moved. */
void *heap_take(size_t bytes) {
    unsigned char *block = calloc(1, bytes + VECTOR_ALIGNMENT);
    if (!block)
        give_up();
    size_t shift = VECTOR_ALIGNMENT - (uintptr_t)block % VECTOR_ALIGNMENT;
    block[shift - 1] = (unsigned char)shift;
    return block + shift;
}

void heap_give(void *block) {
    unsigned char *bytes = block;
    if (bytes)
        free(bytes - bytes[-1]);
}

void *heap_grow(void *block, size_t old_bytes, size_t bytes) {
    void *grown = heap_take(bytes);
    if (block)
        memcpy(grown, block, old_bytes);
    heap_give(block);
    return grown;
}

struct Chunk {
    struct Chunk *older;
    _Alignas(VECTOR_ALIGNMENT) char bytes[];
};

void *arena_take(Arena *arena, size_t bytes) {
    size_t at = align_up(arena->used, bytes % VECTOR_ALIGNMENT ? sizeof(uint64_t) : VECTOR_ALIGNMENT);
    if (!arena->chunks || at + bytes > arena->capacity) {
        arena->capacity = greatest(bytes, least(greatest(2 * arena->capacity, FIRST_CHUNK), LARGEST_CHUNK));
        struct Chunk *chunk = heap_take(sizeof *chunk + arena->capacity);
        chunk->older = arena->chunks;
        arena->chunks = chunk;
        at = 0;
    }
    arena->used = at + bytes;
    return arena->chunks->bytes + at;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_take(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_take(arena, length + 1), text, length);
}

void arena_clear(Arena *arena) {
    for (struct Chunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        heap_give(chunk);
    }
    *arena = (Arena){0};
}

void *arena_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *room = arena_take(arena, *capacity * item_bytes);
    return count ? memcpy(room, items, count * item_bytes) : room;
}

struct Row {
    uint64_t number;
    Text text; /* with no start in an empty row */
    void *value;
};

static struct Row *find_row(const Table *table, uint64_t number, Text text) {
    uint64_t hash = hash_spread(number ^ number >> 32);
    for (size_t i = 0; i < text.length; i++)
        hash = hash_spread(hash ^ (unsigned char)text.start[i]);
    for (size_t at = hash >> 32;; at++) {
        struct Row *row = &table->rows[at & (table->capacity - 1)];
        if (!row->text.start || (row->number == number && row->text.length == text.length &&
                                 memcmp(row->text.start, text.start, text.length) == 0))
            return row;
    }
}

void *table_get(const Table *table, uint64_t number, Text text) {
    return table->count ? find_row(table, number, text)->value : NULL;
}

static void grow_table(Table *table, Arena *arena) {
    Table old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 16;
    table->rows = NEW(arena, struct Row, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.rows[i].text.start)
            *find_row(table, old.rows[i].number, old.rows[i].text) = old.rows[i];
}

void table_set(Table *table, Arena *arena, uint64_t number, Text text, void *value) {
    if (3 * table->count >= 2 * table->capacity)
        grow_table(table, arena);
    struct Row *row = find_row(table, number, text);
    table->count += !row->text.start;
    *row = (struct Row){number, text, value};
}
