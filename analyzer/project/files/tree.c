#include "analyzer/project/files/tree.h"

#include "analyzer/project/files/paths.h"

#include <string.h>
#include <sys/stat.h>

bool folder_is_environment(const char *folder) {
    const char *name = path_name(folder);
    return name[0] == '.' || strcmp(name, "node_modules") == 0 || strcmp(name, "site-packages") == 0 ||
           strcmp(name, "CMakeFiles") == 0 || folder_has(folder, "pyvenv.cfg") || folder_has(folder, "conda-meta");
}

bool folder_is_built(const char *folder) {
    static const char *const names[] = {"build", "_build", "builddir", NULL};
    static const char *const prefixes[] = {"build-", "cmake-build-", "bazel-", NULL};
    const char *name = path_name(folder);
    bool looks_built = g_strv_contains(names, name) || has_any_prefix(name, prefixes) ||
                       folder_has(folder, "CMakeCache.txt") || folder_has(folder, "meson-private");
    return looks_built && !folder_has(folder, "CMakeLists.txt");
}

const char *folder_checkout(const char *folder) {
    return intern_take(path_find_upwards(folder, ".git"));
}

bool folder_is_real(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool folder_holds_toolkit(const char *folder) {
    return folder_has(folder, "cuda_runtime_api.h") || folder_has(folder, "include/cuda_runtime_api.h");
}

/* A link to a folder above would bring in all its neighbours. */
bool link_is_worth_following(const char *link, const char *top) {
    return !path_is_within(path_physical(top), path_physical(link)) && !folder_holds_toolkit(link);
}

bool folder_has_build_file(const char *folder) {
    static const char *const names[] = {"CMakeLists.txt", "Makefile", "makefile",
                                        "meson.build",    "setup.py", "pyproject.toml"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (folder_has(folder, names[i]))
            return true;
    return false;
}

const char *tree_root(const char *folder) {
    enum { MAX_LEVELS_WITHOUT_BUILD_FILE = 3 };
    const char *root = folder_checkout(folder);
    if (root)
        return root;
    const char *here = path_resolve(NULL, ".");
    root =
        path_is_within(folder, here) && strcmp(here, "/") != 0 && strcmp(here, g_get_home_dir()) != 0 ? here : folder;
    folder = root;
    for (int levels = 0; levels < MAX_LEVELS_WITHOUT_BUILD_FILE && strcmp(folder, "/") != 0; levels++) {
        folder = path_folder(folder);
        if (strcmp(folder, "/") != 0 && folder_has_build_file(folder)) {
            root = folder;
            levels = -1;
        }
    }
    return root;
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
        if (folder_is_environment(folder) || folder_is_built(folder) || folder_holds_toolkit(folder))
            return false;
    return true;
}
