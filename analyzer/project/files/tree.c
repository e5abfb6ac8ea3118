/* Two walks. The first lists what to analyse and leaves out all that is generated or foreign. The second is made only
 * when an #include is not found, and indexes the whole project by file name, generated headers too. */
#include "analyzer/project/files/tree.h"

#include "analyzer/project/files/paths.h"

#include <string.h>
#include <sys/stat.h>

/* Keeps the index quick when the project's top turns out to be a home folder. */
enum { MAX_INDEXED_ENTRIES = 300000 };

static bool is_environment(const char *folder) {
    const char *name = path_name(folder);
    return name[0] == '.' || strcmp(name, "node_modules") == 0 || strcmp(name, "site-packages") == 0 ||
           strcmp(name, "CMakeFiles") == 0 || folder_has(folder, "pyvenv.cfg") || folder_has(folder, "conda-meta");
}

static bool is_build_folder(const char *folder) {
    static const char *const names[] = {"build", "_build", "builddir", NULL};
    static const char *const prefixes[] = {"build-", "cmake-build-", "bazel-", NULL};
    const char *name = path_name(folder);
    bool looks_built = g_strv_contains(names, name) || has_any_prefix(name, prefixes) ||
                       folder_has(folder, "CMakeCache.txt") || folder_has(folder, "meson-private");
    return looks_built && !folder_has(folder, "CMakeLists.txt");
}

static const char *enclosing_checkout(const char *folder) {
    return intern_take(path_find_upwards(folder, ".git"));
}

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

static bool is_real_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

typedef struct {
    const Config *config;
    Listing *listing;
    GHashTable *ignored;
    GHashTable *walked; /* the set of physical paths of folders */
    GPtrArray *links;   /* to folders, which wait until all that has a real name is walked */
} Walk;

static void list_folder(const Walk *walk, const char *folder, bool in_checkout);

static bool is_toolkit(const char *folder) {
    return folder_has(folder, "cuda_runtime_api.h") || folder_has(folder, "include/cuda_runtime_api.h");
}

/* A link to a folder above would bring in all its neighbours. */
static bool is_worth_following(const char *link, const char *top) {
    return !path_is_within(path_physical(top), path_physical(link)) && !is_toolkit(link);
}

static void list_subfolder(const Walk *walk, const char *folder, bool in_checkout) {
    if (is_environment(folder))
        return;
    bool is_checkout = folder_has(folder, ".git");
    if (g_hash_table_contains(walk->ignored, folder) || is_build_folder(folder) || (is_checkout && in_checkout)) {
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
        if (is_real_folder(path)) {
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
    bool in_checkout = enclosing_checkout(folder) != NULL;
    if (in_checkout)
        add_ignored_paths(folder, ignored);
    g_autoptr(GHashTable) walked = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    Walk walk = {config, listing, ignored, walked, links};
    list_folder(&walk, folder, in_checkout);
    for (guint i = 0; i < links->len; i++) {
        if (g_hash_table_contains(walked, path_physical(links->pdata[i])))
            continue;
        if (is_worth_following(links->pdata[i], folder))
            list_subfolder(&walk, links->pdata[i], false);
        else
            g_ptr_array_add(listing->skipped, links->pdata[i]);
    }
}

static bool has_build_file(const char *folder) {
    static const char *const names[] = {"CMakeLists.txt", "Makefile", "makefile",
                                        "meson.build",    "setup.py", "pyproject.toml"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (folder_has(folder, names[i]))
            return true;
    return false;
}

const char *tree_root(const char *folder) {
    enum { MAX_LEVELS_WITHOUT_BUILD_FILE = 3 };
    const char *root = enclosing_checkout(folder);
    if (root)
        return root;
    const char *here = path_resolve(NULL, ".");
    root =
        path_is_within(folder, here) && strcmp(here, "/") != 0 && strcmp(here, g_get_home_dir()) != 0 ? here : folder;
    folder = root;
    for (int levels = 0; levels < MAX_LEVELS_WITHOUT_BUILD_FILE && strcmp(folder, "/") != 0; levels++) {
        folder = path_folder(folder);
        if (strcmp(folder, "/") != 0 && has_build_file(folder)) {
            root = folder;
            levels = -1;
        }
    }
    return root;
}

static void index_folder(GHashTable *index, const char *folder, int *budget, GPtrArray *links) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; names && i < names->len && --*budget > 0; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (is_real_folder(path)) {
            if (!is_environment(path))
                index_folder(index, path, budget, links);
            continue;
        }
        const char *interned = g_intern_string(path);
        if (links && file_kind(path) == FILE_OTHER && g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(links, (void *)interned);
        GSList *others = g_hash_table_lookup(index, path_name(interned));
        g_hash_table_insert(index, (void *)path_name(interned), g_slist_prepend(others, (void *)interned));
    }
}

static const GSList *files_named(const char *root, const char *name) {
    static GHashTable *indexes;
    if (!indexes)
        indexes = g_hash_table_new(NULL, NULL);
    GHashTable *index = g_hash_table_lookup(indexes, root);
    if (!index) {
        index = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(indexes, (void *)root, index);
        int budget = MAX_INDEXED_ENTRIES;
        g_autoptr(GPtrArray) links = g_ptr_array_new();
        index_folder(index, root, &budget, links);
        for (guint i = 0; i < links->len; i++)
            if (is_worth_following(links->pdata[i], root) && !is_environment(links->pdata[i]))
                index_folder(index, links->pdata[i], &budget, NULL);
    }
    return g_hash_table_lookup(index, name);
}

/* The length of the folders that two paths share, with the last slash. */
static size_t shared_length(const char *a, const char *b) {
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            shared = i + 1;
    return shared;
}

/* Higher is nearer: shared folders count most, then a name that says "shared code", then a short way down. A
 * neighbouring project's own header comes last. */
static long nearness(const char *candidate, const char *unit) {
    static const char *const shared_names[] = {"include", "inc", "common", "Common", "util", "shared", NULL};
    size_t shared = shared_length(candidate, unit);
    bool is_shared = has_any_prefix(candidate + shared, shared_names);
    bool is_neighbours = !is_shared && strchr(candidate + shared, '/') && strchr(unit + shared, '/') &&
                         has_build_file(path_folder(candidate));
    long score = (long)shared * (is_neighbours ? 1 : 1000) + (is_shared ? 500 : 0);
    for (const char *c = candidate + shared; *c; c++)
        score -= *c == '/';
    return score;
}

const char *tree_find_include_folder(const char *root, const char *name, const char *unit) {
    g_autofree char *suffix = g_strconcat("/", name, NULL);
    const char *best = NULL;
    for (const GSList *file = files_named(root, path_name(name)); file; file = file->next)
        if (g_str_has_suffix(file->data, suffix) && (!best || nearness(file->data, unit) >= nearness(best, unit)))
            best = file->data;
    return best ? intern_take(g_strndup(best, MAX(strlen(best) - strlen(suffix), 1))) : NULL;
}

bool tree_is_vendored(const char *folder, const char *unit) {
    static const char *const names[] = {"third_party", "third-party", "thirdparty", "3rdparty",    "extern",
                                        "external",    "vendor",      "_deps",      "subprojects", NULL};
    for (; !path_is_within(unit, folder); folder = path_folder(folder))
        if (g_strv_contains(names, path_name(folder)) || folder_has(folder, ".git"))
            return true;
    return false;
}

bool tree_is_own_folder(const char *folder, const char *root, const char *unit) {
    if (!path_is_within(folder, root) || tree_is_vendored(folder, unit))
        return false;
    for (; !path_is_within(unit, folder); folder = path_folder(folder))
        if (is_environment(folder) || is_build_folder(folder) || is_toolkit(folder))
            return false;
    return true;
}
