#include "analyzer/project/units/unit.h"

#include "analyzer/ir/serialize.h"
#include "analyzer/project/files/paths.h"

#include <string.h>

static void free_unit(void *data) {
    Unit *unit = data;
    g_bytes_unref(unit->bytes);
    if (unit->ir)
        ir_unit_free(unit->ir);
    g_free(unit);
}

GPtrArray *units_new(void) {
    return g_ptr_array_new_with_free_func(free_unit);
}

Unit *units_add(GPtrArray *units, const char *path) {
    Unit *unit = g_new0(Unit, 1);
    unit->path = path;
    g_ptr_array_add(units, unit);
    return unit;
}

static int compare_units(const void *a, const void *b) {
    const Unit *first = *(Unit *const *)a, *second = *(Unit *const *)b;
    return first->path == second->path ? g_strcmp0(first->variant, second->variant) : strcmp(first->path, second->path);
}

void units_sort(GPtrArray *units) {
    g_ptr_array_sort(units, compare_units);
}

void unit_set_bytes(Unit *unit, GBytes *bytes) {
    unit->bytes = bytes;
    unit->digest = intern_take(g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes));
}

void unit_load(Unit *unit) {
    g_autoptr(GError) error = NULL;
    if (unit->bytes && !unit->ir && !(unit->ir = ir_deserialize(unit->bytes, &error)))
        unit->failure = g_intern_string(error->message);
}

typedef struct {
    const char *from;
    const char *to;
    const char *last_old; /* neighbouring locations are nearly always in one file */
    const char *last_new;
} Move;

static void move(Move *m, const char **path) {
    if (*path && *path != m->last_old) {
        m->last_old = *path;
        m->last_new = path_is_within(*path, m->from)
                          ? intern_take(g_build_filename(m->to, *path + strlen(m->from), NULL))
                          : *path;
    }
    if (*path)
        *path = m->last_new;
}

static void move_function(Move *m, IrFunction *function) {
    move(m, &function->location.file);
    for (uint32_t i = 0; i < function->local_count; i++)
        move(m, &function->locals[i].location.file);
    for (uint32_t i = 0; i < function->block_count; i++) {
        IrBlock *block = &function->blocks[i];
        move(m, &block->location.file);
        for (uint32_t j = 0; j < block->instruction_count; j++)
            move(m, &block->instructions[j].location.file);
    }
}

void unit_relocate(Unit *unit, const char *from, const char *to) {
    Move m = {from, to, NULL, NULL};
    IrUnit *ir = unit->ir;
    unit->digest = intern_take(g_strconcat(unit->digest, from, ">", to, NULL));
    move(&m, &ir->file);
    for (uint32_t i = 0; i < ir->global_count; i++)
        move(&m, &ir->globals[i]->location.file);
    for (uint32_t i = 0; i < ir->function_count; i++)
        move_function(&m, ir->functions[i]);
    for (uint32_t i = 0; i < ir->gap_count; i++)
        move(&m, &ir->gaps[i].location.file);
    for (uint32_t i = 0; i < ir->type_count; i++)
        move(&m, &ir->types[i]->location.file);
    for (uint32_t i = 0; i < ir->unread_count; i++)
        move(&m, &ir->unread[i].location.file);
    for (uint32_t i = 0; i < ir->files.count; i++)
        move(&m, &ir->files.all[i]);
}
