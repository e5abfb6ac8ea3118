#include "analyzer/ir/storage.h"

#include "analyzer/text/strings.h"

#include <stdlib.h>
#include <string.h>

IrUnit *ir_unit_new(void) {
    IrUnit *unit = g_new0(IrUnit, 1);
    unit->storage = g_ptr_array_new_with_free_func(g_free);
    return unit;
}

void *ir_allocate(IrUnit *unit, size_t count, size_t size) {
    if (count == 0)
        return NULL;
    void *memory = g_malloc0_n(count, size);
    g_ptr_array_add(unit->storage, memory);
    return memory;
}

void *ir_duplicate(IrUnit *unit, const void *elements, size_t count, size_t size) {
    return count ? memcpy(ir_allocate(unit, count, size), elements, count * size) : NULL;
}

void ir_unit_free(IrUnit *unit) {
    if (!unit)
        return;
    g_ptr_array_unref(unit->storage);
    g_free(unit);
}

IrNames ir_names(IrUnit *unit, GHashTable *set) {
    guint count;
    g_autofree void **names = g_hash_table_get_keys_as_array(set, &count);
    qsort(names, count, sizeof *names, compare_strings);
    return (IrNames){ir_duplicate(unit, names, count, sizeof *names), count};
}
