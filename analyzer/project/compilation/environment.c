#include "analyzer/project/compilation/environment.h"

#include "analyzer/project/files/paths.h"

const char *environment_folder(const char *variable) {
    const char *value = g_getenv(variable);
    return value && *value ? path_resolve(NULL, value) : NULL;
}

void environment_add_search_path(const char *variable, GPtrArray *folders) {
    const char *value = g_getenv(variable);
    g_auto(GStrv) parts = g_strsplit(value ? value : "", ":", -1);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(folders, (void *)path_resolve(NULL, *part));
}

/* Python is asked from "/", so that it imports none of the code under analysis. */
const GPtrArray *python_folders(void) {
    static GPtrArray *folders;
    if (folders)
        return folders;
    folders = g_ptr_array_new();
    environment_add_search_path("PYTHONPATH", folders);
    const char *command[] = {"python3", "-c",
                             "import sys, sysconfig; print(sysconfig.get_path('include'), *sys.path, sep='\\n')", NULL};
    g_autofree char *output = NULL;
    if (g_spawn_sync("/", (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output,
                     NULL, NULL, NULL)) {
        g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_path_is_absolute(*line))
                g_ptr_array_add(folders, (void *)path_resolve(NULL, *line));
    }
    const char *environments[] = {environment_folder("VIRTUAL_ENV"), environment_folder("CONDA_PREFIX"),
                                  path_resolve(NULL, ".venv"), path_resolve(NULL, "venv")};
    for (size_t i = 0; i < G_N_ELEMENTS(environments); i++)
        if (environments[i])
            folder_glob(environments[i], "lib/python3*/site-packages", folders);
    return folders;
}
