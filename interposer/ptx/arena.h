/* Memory that is released all at once, and the arrays and tables that grow in it. A zeroed one of each is empty. */
#ifndef INTERPOSER_PTX_ARENA_H
#define INTERPOSER_PTX_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed and aligned for vectors. These end the process when there is no memory left. */
void *heap_take(size_t bytes);
void *heap_grow(void *block, size_t old_bytes, size_t bytes);
void heap_give(void *block);
/* For what may be vast and hardly used: only the pages that are written take memory. */
void *sparse_take(size_t bytes);
void sparse_give(void *block, size_t bytes);

typedef struct {
    struct Chunk *chunks;
    size_t used, capacity; /* of the newest */
} Arena;

/* Zeroed. What is a multiple of a vector's size is aligned for one. */
void *arena_take(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_text(Arena *arena, const char *text, size_t length);
void arena_clear(Arena *arena);

#define NEW(arena, Type, count) ((Type *)arena_take(arena, sizeof(Type) * (count)))

#define ARRAY(Type)                                                                                                    \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

void *arena_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_bytes);

/* Appends the value, and gives its place. */
#define PUSH(arena, array, ...)                                                                                        \
    __extension__({                                                                                                    \
        __typeof__(*(array).items) pushed = __VA_ARGS__;                                                               \
        (array).items = arena_make_room(arena, (array).items, (array).count, &(array).capacity, sizeof pushed);        \
        (array).items[(array).count] = pushed;                                                                         \
        &(array).items[(array).count++];                                                                               \
    })

#define EACH(item, array)                                                                                              \
    for (__typeof__(*(array).items) *item = (array).items; item && item < (array).items + (array).count; item++)

typedef struct {
    const char *start;
    size_t length;
} Text;

/* From a number and a text, which is not copied, to a pointer. */
typedef struct {
    struct Row *rows;
    size_t count, capacity;
} Table;

void *table_get(const Table *table, uint64_t number, Text text);
void table_set(Table *table, Arena *arena, uint64_t number, Text text, void *value);

#define NO_TEXT ((Text){"", 0})
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t align_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t greatest(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#endif
