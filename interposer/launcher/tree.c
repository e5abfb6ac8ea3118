#include "interposer/launcher/tree.h"

#include "interposer/channel/protocol.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static GArray *list_numbers(const char *path) {
    GArray *numbers = g_array_new(false, false, sizeof(int));
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int number = (int)strtol(name, NULL, 10);
        if (number > 0)
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static char *read_process_file(int process, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_steal_pointer(&text) : NULL;
}

GArray *tree_threads(int process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    return list_numbers(path);
}

/* A process also shows as a zombie when only its first thread has ended. */
static bool has_ended(int process, char state) {
    g_autoptr(GArray) threads = state == 'Z' ? tree_threads(process) : NULL;
    return threads && threads->len <= 1;
}

/* Maps each parent's id to an array of Descendant. A stat file begins "ID (NAME) STATE PARENT". */
static GHashTable *read_families(void) {
    GHashTable *families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) ids = list_numbers("/proc");
    for (guint i = 0; i < ids->len; i++) {
        Descendant process = {.id = g_array_index(ids, int, i)};
        g_autofree char *stat = read_process_file(process.id, "stat");
        char *name = stat ? strchr(stat, '(') : NULL, *end = name ? strrchr(name, ')') : NULL;
        if (!end || strlen(end) < sizeof ") S 1" || has_ended(process.id, end[2]))
            continue;
        *end = '\0';
        g_strlcpy(process.name, name + 1, sizeof process.name);
        void *parent = GINT_TO_POINTER(strtol(end + 4, NULL, 10));
        if (!g_hash_table_contains(families, parent))
            g_hash_table_insert(families, parent, g_array_new(false, false, sizeof process));
        g_array_append_val((GArray *)g_hash_table_lookup(families, parent), process);
    }
    return families;
}

static void add_children(GArray *tree, GHashTable *families, int parent) {
    const GArray *children = g_hash_table_lookup(families, GINT_TO_POINTER(parent));
    if (children)
        g_array_append_vals(tree, children->data, children->len);
    g_hash_table_remove(families, GINT_TO_POINTER(parent));
}

GArray *tree_list(void) {
    g_autoptr(GHashTable) families = read_families();
    GArray *tree = g_array_new(false, false, sizeof(Descendant));
    add_children(tree, families, getpid());
    for (guint i = 0; i < tree->len; i++)
        add_children(tree, families, g_array_index(tree, Descendant, i).id);
    return tree;
}

const Descendant *tree_find(const GArray *tree, int id) {
    for (guint i = 0; i < tree->len; i++)
        if (g_array_index(tree, Descendant, i).id == id)
            return &g_array_index(tree, Descendant, i);
    return NULL;
}

void tree_signal(int signal) {
    g_autoptr(GArray) tree = tree_list();
    for (guint i = 0; i < tree->len; i++)
        kill(g_array_index(tree, Descendant, i).id, signal);
}

bool tree_uses_cuda_unguarded(int process) {
    g_autofree char *maps = read_process_file(process, "maps");
    if (!maps || g_regex_match_simple("/" RUN_FOLDER_PREFIX "\\w+/" RUN_FILE "\\b", maps, G_REGEX_RAW, 0))
        return false;
    /* One that has the library may be about to connect. */
    bool has_cuda = strstr(maps, "/libcuda.so") || strstr(maps, "/libcudart.so") || strstr(maps, "/libcudaguard-");
    return has_cuda && !strstr(maps, "/" GUARD_LIBRARY);
}
