#include "analyzer/project/files/listing.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/tree.h"

#include <string.h>

/* If git ignores `folder` itself, the user has asked for it by name, and nothing in it counts as ignored. */
static void add_ignored_paths(const char *folder, GHashTable *ignored) {
    const char *command[] = {"git",
                             "-c",
                             "core.fsmonitor=false",
                             "-c",
                             "core.quotePath=false",
                             "ls-files",
                             "--others",
                             "--ignored",
                             "--exclude-standard",
                             "--directory",
                             NULL};
    g_autofree char *output = NULL;
    if (!g_spawn_sync(folder, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                      &output, NULL, NULL, NULL) ||
        g_str_has_prefix(output, "./\n"))
        return;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        bool is_quoted = **line == '"';
        g_autofree char *bare = g_strndup(*line + is_quoted, strlen(*line) - (is_quoted ? 2 : 0));
        g_autofree char *name = g_strcompress(bare);
        g_hash_table_add(ignored, (void *)path_resolve(folder, name));
    }
}

typedef struct {
    const Config *config;
    Listing *listing;
    GHashTable *ignored;
    GHashTable *walked; /* the set of physical paths of folders */
    GPtrArray *links;   /* to folders, which wait until all that has a real name is walked */
} Walk;

static void list_folder(const Walk *walk, const char *folder, bool in_checkout);

static void list_subfolder(const Walk *walk, const char *folder, bool in_checkout) {
    if (folder_is_environment(folder))
        return;
    bool is_checkout = folder_has(folder, ".git");
    if (g_hash_table_contains(walk->ignored, folder) || folder_is_built(folder) || (is_checkout && in_checkout)) {
        g_ptr_array_add(walk->listing->skipped, (void *)folder);
        return;
    }
    if (is_checkout)
        add_ignored_paths(folder, walk->ignored);
    list_folder(walk, folder, in_checkout || is_checkout);
}

static void list_folder(const Walk *walk, const char *folder, bool in_checkout) {
    if (!g_hash_table_add(walk->walked, (void *)path_physical(folder)))
        return;
    g_autoptr(GPtrArray) names = folder_list(folder);
    if (!names) {
        g_ptr_array_add(walk->listing->unreadable, (void *)folder);
        return;
    }
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *path = path_resolve(folder, name);
        if (folder_is_real(path)) {
            list_subfolder(walk, path, in_checkout);
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(walk->links, (void *)path);
        } else if (file_kind(path) != FILE_OTHER && name[0] != '.') {
            if (!g_hash_table_contains(walk->ignored, path) && !config_excludes_path(walk->config, path))
                g_ptr_array_add(walk->listing->files, (void *)path);
            else if (file_is_source(path))
                g_ptr_array_add(walk->listing->skipped, (void *)path);
        }
    }
}

void tree_list(const char *folder, const Config *config, Listing *listing) {
    g_autoptr(GHashTable) ignored = g_hash_table_new(NULL, NULL);
    bool in_checkout = folder_checkout(folder) != NULL;
    if (in_checkout)
        add_ignored_paths(folder, ignored);
    g_autoptr(GHashTable) walked = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    Walk walk = {config, listing, ignored, walked, links};
    list_folder(&walk, folder, in_checkout);
    for (guint i = 0; i < links->len; i++) {
        if (g_hash_table_contains(walked, path_physical(links->pdata[i])))
            continue;
        if (link_is_worth_following(links->pdata[i], folder))
            list_subfolder(&walk, links->pdata[i], false);
        else
            g_ptr_array_add(listing->skipped, links->pdata[i]);
    }
}
