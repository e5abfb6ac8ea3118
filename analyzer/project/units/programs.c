#include "analyzer/project/units/programs.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/units/unit.h"
#include "analyzer/text/strings.h"

typedef struct {
    GHashTable *units; /* the set of its IrUnits */
    GHashTable *paths;
    GHashTable *records; /* the name of one of the user's to its IrType */
    bool is_trial;
} Variant;

static void free_variant(void *data) {
    Variant *variant = data;
    g_hash_table_unref(variant->units);
    g_hash_table_unref(variant->paths);
    g_hash_table_unref(variant->records);
    g_free(variant);
}

static void add_to_variant(GTree *variants, const Unit *unit) {
    Variant *variant = g_tree_lookup(variants, unit->variant);
    if (!variant) {
        variant = g_new(Variant, 1);
        *variant = (Variant){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                             unit->is_trial};
        g_tree_insert(variants, (void *)unit->variant, variant);
    }
    g_hash_table_add(variant->units, unit->ir);
    g_hash_table_add(variant->paths, (void *)unit->path);
    for (uint32_t i = 0; i < unit->ir->type_count; i++)
        if (unit->ir->types[i]->location.file)
            g_hash_table_insert(variant->records, (void *)unit->ir->types[i]->name, unit->ir->types[i]);
}

/* A macro that adds a field moves the others, and units that disagree on that cannot be run together. */
static bool agrees_on_records(const Variant *variant, const IrUnit *ir) {
    for (uint32_t i = 0; i < ir->type_count; i++) {
        const IrType *type = ir->types[i];
        const IrType *other = type->location.file ? g_hash_table_lookup(variant->records, type->name) : NULL;
        if (other && other->location.file == type->location.file &&
            (other->size != type->size || other->field_count != type->field_count))
            return false;
    }
    return true;
}

/* Leaves it the variant's units to answer for. Returns whether it is any different from a program that was linked
 * before. */
static bool narrow(IrProgram *program, const Variant *variant) {
    for (guint i = program->own_units->len; i-- > 0;)
        if (!g_hash_table_contains(variant->units, program->own_units->pdata[i]))
            g_ptr_array_remove_index(program->own_units, i);
    program->is_variant = true;
    program->is_trial = variant->is_trial;
    if (variant->is_trial && !g_hash_table_contains(variant->units, program->units->pdata[0]))
        program->main = NULL;
    for (guint i = 0; program->main && i < program->units->len; i++)
        if (g_hash_table_contains(variant->units, program->units->pdata[i]))
            return true;
    return program->own_units->len > 0;
}

static void add_programs(GPtrArray *programs, const GPtrArray *units, const Variant *variant) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        bool stays = unit->ir && !unit->variant && !g_hash_table_contains(variant->paths, unit->path) &&
                     agrees_on_records(variant, unit->ir);
        if (stays || g_hash_table_contains(variant->units, unit->ir))
            g_ptr_array_add(members, unit->ir);
    }
    g_autoptr(GPtrArray) linked = ir_link(members);
    for (guint i = 0; i < linked->len;) {
        if (narrow(linked->pdata[i], variant))
            g_ptr_array_add(programs, g_ptr_array_steal_index(linked, i));
        else
            i++;
    }
}

GPtrArray *programs_link(const GPtrArray *units) {
    g_autoptr(GPtrArray) first_parses = g_ptr_array_new();
    g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
    g_autoptr(GTree) variants = g_tree_new_full(compare_keys, NULL, NULL, free_variant);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        bool is_new = unit->ir && g_hash_table_add(digests, (void *)unit->digest);
        if (is_new && unit->variant)
            add_to_variant(variants, unit);
        else if (is_new)
            g_ptr_array_add(first_parses, unit->ir);
    }
    GPtrArray *programs = ir_link(first_parses);
    for (GTreeNode *node = g_tree_node_first(variants); node; node = g_tree_node_next(node))
        add_programs(programs, units, g_tree_node_value(node));
    return programs;
}
