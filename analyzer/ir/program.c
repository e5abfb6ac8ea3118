#include "analyzer/ir/program.h"

#include <string.h>

typedef struct Node Node;
struct Node {
    IrUnit *unit;
    const IrFunction *main;
    bool is_owned;
    Node *group; /* towards the node that stands for its library */
};

typedef struct {
    Node *node;
    IrLocation location;
    bool may_repeat;
} Provider;

typedef struct {
    Node *nodes;
    guint node_count;
    GHashTable *providers; /* USR to a GArray of Provider, from the units without a main */
    GPtrArray *programs;
} Linker;

static const IrFunction *find_main(const IrUnit *unit) {
    for (uint32_t i = 0; i < unit->function_count; i++) {
        const IrFunction *function = unit->functions[i];
        if (function->block_count && strcmp(function->name, "main") == 0)
            return function;
    }
    return NULL;
}

static void add_provider(Linker *linker, const char *usr, Provider provider) {
    GArray *providers = g_hash_table_lookup(linker->providers, usr);
    if (!providers) {
        providers = g_array_new(false, false, sizeof(Provider));
        g_hash_table_insert(linker->providers, (void *)usr, providers);
    }
    g_array_append_val(providers, provider);
}

static void offer_definitions(Linker *linker, Node *node) {
    for (uint32_t i = 0; i < node->unit->function_count; i++) {
        const IrFunction *function = node->unit->functions[i];
        if (function->block_count)
            add_provider(linker, function->usr, (Provider){node, function->location, function->is_inline});
    }
    for (uint32_t i = 0; i < node->unit->global_count; i++) {
        const IrGlobal *global = node->unit->globals[i];
        if (global->is_defined)
            add_provider(linker, global->usr, (Provider){node, global->location, false});
    }
}

static int shared_folders(const char *a, const char *b) {
    int count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

/* Greater is nearer: to the unit that asks, then to the program's main, then the one in the asker's own folder. */
static int64_t nearness(const char *file, const char *asker, const char *main_file) {
    int shared = shared_folders(file, asker);
    bool is_beside = shared == shared_folders(file, file) && shared == shared_folders(asker, asker);
    return ((int64_t)shared << 32) + ((int64_t)shared_folders(file, main_file) << 1) + is_beside;
}

static bool same_place(IrLocation a, IrLocation b) {
    return a.file == b.file && a.line == b.line;
}

static Node *nearest_provider(const Linker *linker, const char *usr, const Node *asker, const Node *root) {
    const GArray *providers = g_hash_table_lookup(linker->providers, usr);
    const Provider *best = NULL;
    int64_t best_nearness = -1;
    bool is_tie = false;
    for (guint i = 0; providers && i < providers->len; i++) {
        const Provider *provider = &g_array_index(providers, Provider, i);
        int64_t near = nearness(provider->node->unit->file, asker->unit->file, root->unit->file);
        if (near > best_nearness) {
            best = provider;
            best_nearness = near;
            is_tie = false;
        } else if (best && near == best_nearness) {
            /* Of a source file and one that includes it, the first alone serves. */
            if (!same_place(provider->location, best->location))
                is_tie = true;
            else if (!provider->may_repeat && provider->location.file == provider->node->unit->file)
                best = provider;
        }
    }
    return best && !is_tie ? best->node : NULL;
}

static GPtrArray *undefined_names(const IrUnit *unit) {
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t i = 0; i < unit->function_count; i++)
        if (!unit->functions[i]->block_count && !unit->functions[i]->is_library)
            g_ptr_array_add(names, (void *)unit->functions[i]->usr);
    for (uint32_t i = 0; i < unit->global_count; i++)
        if (!unit->globals[i]->is_defined)
            g_ptr_array_add(names, (void *)unit->globals[i]->usr);
    return names;
}

/* A name that two units of a program define differently stays unresolved: each of them sees its own. */
static void define_functions(IrProgram *program, const IrUnit *unit, GHashTable *defined) {
    for (uint32_t i = 0; i < unit->function_count; i++) {
        IrFunction *function = unit->functions[i];
        if (!function->block_count)
            continue;
        const IrFunction *earlier = g_hash_table_lookup(program->functions, function->usr);
        if (g_hash_table_add(defined, (void *)function->usr))
            g_hash_table_insert(program->functions, (void *)function->usr, function);
        else if (earlier && !same_place(earlier->location, function->location))
            g_hash_table_remove(program->functions, function->usr);
    }
}

static void add_unit(IrProgram *program, Node *node, GHashTable *defined) {
    g_ptr_array_add(program->units, node->unit);
    if (!node->is_owned)
        g_ptr_array_add(program->own_units, node->unit);
    node->is_owned = true;
    define_functions(program, node->unit, defined);
    for (uint32_t i = 0; i < node->unit->global_count; i++) {
        IrGlobal *global = node->unit->globals[i];
        const IrGlobal *earlier = g_hash_table_lookup(program->globals, global->usr);
        /* C lets several files say "int n;" while one gives the value. */
        if (global->is_defined && (!earlier || (!earlier->initializer && global->initializer))) {
            g_hash_table_add(defined, (void *)global->usr);
            g_hash_table_insert(program->globals, (void *)global->usr, global);
        }
    }
}

/* Appends to `members` whatever they need. */
static void add_program(Linker *linker, GPtrArray *members) {
    const Node *root = members->pdata[0];
    IrProgram *program = g_new(IrProgram, 1);
    *program = (IrProgram){root->main,
                           g_ptr_array_new(),
                           g_ptr_array_new(),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL),
                           false,
                           false};
    g_ptr_array_add(linker->programs, program);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < members->len; i++)
        add_unit(program, members->pdata[i], defined);
    for (guint i = 0; i < members->len; i++) {
        const Node *asker = members->pdata[i];
        g_autoptr(GPtrArray) names = undefined_names(asker->unit);
        for (guint j = 0; j < names->len; j++) {
            Node *provider = g_hash_table_contains(defined, names->pdata[j])
                                 ? NULL
                                 : nearest_provider(linker, names->pdata[j], asker, root->main ? root : asker);
            if (provider) {
                g_ptr_array_add(members, provider);
                add_unit(program, provider, defined);
            }
        }
    }
}

static Node *group_of(Node *node) {
    while (node->group != node)
        node = node->group = node->group->group;
    return node;
}

static void group_with_providers(const Linker *linker, Node *node) {
    g_autoptr(GPtrArray) names = undefined_names(node->unit);
    for (guint i = 0; i < names->len; i++) {
        Node *provider = nearest_provider(linker, names->pdata[i], node, node);
        if (provider && !provider->is_owned) {
            Node *a = group_of(node), *b = group_of(provider);
            MAX(a, b)->group = MIN(a, b);
        }
    }
}

/* The units that no main needs and that refer to each other form one library. */
static void add_libraries(Linker *linker) {
    for (guint i = 0; i < linker->node_count; i++)
        if (!linker->nodes[i].is_owned)
            group_with_providers(linker, &linker->nodes[i]);
    for (guint i = 0; i < linker->node_count; i++) {
        if (linker->nodes[i].is_owned)
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (guint j = i; j < linker->node_count; j++)
            if (group_of(&linker->nodes[j]) == group_of(&linker->nodes[i]))
                g_ptr_array_add(members, &linker->nodes[j]);
        add_program(linker, members);
    }
}

static void free_program(void *data) {
    IrProgram *program = data;
    g_ptr_array_unref(program->units);
    g_ptr_array_unref(program->own_units);
    g_hash_table_unref(program->functions);
    g_hash_table_unref(program->globals);
    g_free(program);
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const Node *)a)->unit->file, ((const Node *)b)->unit->file);
}

GPtrArray *ir_link(GPtrArray *units) {
    g_autofree Node *nodes = g_new0(Node, units->len + 1);
    g_autoptr(GHashTable) providers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Linker linker = {nodes, units->len, providers, g_ptr_array_new_with_free_func(free_program)};
    for (guint i = 0; i < linker.node_count; i++)
        nodes[i] = (Node){.unit = units->pdata[i], .main = find_main(units->pdata[i])};
    qsort(nodes, linker.node_count, sizeof *nodes, compare_files);
    for (guint i = 0; i < linker.node_count; i++) {
        nodes[i].group = &nodes[i];
        if (!nodes[i].main)
            offer_definitions(&linker, &nodes[i]);
    }
    for (guint i = 0; i < linker.node_count; i++) {
        if (!nodes[i].main)
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        g_ptr_array_add(members, &nodes[i]);
        add_program(&linker, members);
    }
    add_libraries(&linker);
    return linker.programs;
}

const IrFunction *ir_resolve_function(const IrProgram *program, const IrFunction *function) {
    const IrFunction *definition = g_hash_table_lookup(program->functions, function->usr);
    return definition ? definition : function;
}

const IrGlobal *ir_resolve_global(const IrProgram *program, const IrGlobal *global) {
    const IrGlobal *definition = g_hash_table_lookup(program->globals, global->usr);
    return definition ? definition : global;
}
