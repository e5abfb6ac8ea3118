/* Each search goes from what the user said, through the active environment, to the system's usual places. */
#include "analyzer/project/compilation/toolkit.h"

#include "analyzer/installation/installation.h"
#include "analyzer/project/compilation/environment.h"
#include "analyzer/project/files/paths.h"
#include "report/error.h"

#include <string.h>

/* PyTorch installs the runtime's headers without the compiler's, which they include. */
static bool is_toolkit(const char *folder) {
    return folder_has(folder, "include/cuda_runtime.h") &&
           (folder_has(folder, "include/crt/host_config.h") ||
            folder_has(path_folder(folder), "cuda_nvcc/include/crt/host_config.h"));
}

/* The toolkit in a system's, conda's or pip's layout below `prefix`, or NULL. */
static const char *toolkit_below(const char *prefix) {
    static const char *const layouts[] = {".", "targets/*-linux",
                                          "{.,nvidia,lib{,64}/python3*/*-packages/nvidia}/cu[0-9]*",
                                          "{.,nvidia,lib{,64}/python3*/*-packages/nvidia}/cuda_runtime"};
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (size_t i = 0; prefix && i < G_N_ELEMENTS(layouts); i++)
        folder_glob(prefix, layouts[i], candidates);
    for (guint i = 0; i < candidates->len; i++)
        if (is_toolkit(candidates->pdata[i]))
            return candidates->pdata[i];
    return NULL;
}

static const char *toolkit_of_compiler(const char *compiler) {
    g_autofree char *program = compiler ? g_find_program_in_path(compiler) : NULL;
    return program ? toolkit_below(path_folder(path_folder(path_physical(path_resolve(NULL, program))))) : NULL;
}

static const char *first_toolkit(const GPtrArray *prefixes) {
    const char *found = NULL;
    for (guint i = 0; !found && i < prefixes->len; i++)
        found = toolkit_below(prefixes->pdata[i]);
    return found;
}

static const char *search_for_toolkit(const char *compiler) {
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new();
    g_ptr_array_add(prefixes, (void *)toolkit_of_compiler(compiler));
    g_ptr_array_add(prefixes, (void *)environment_folder("CUDA_PATH"));
    g_ptr_array_add(prefixes, (void *)environment_folder("CUDA_HOME"));
    g_ptr_array_add(prefixes, (void *)toolkit_of_compiler("nvcc"));
    g_ptr_array_add(prefixes, (void *)environment_folder("CONDA_PREFIX"));
    g_ptr_array_add(prefixes, (void *)environment_folder("VIRTUAL_ENV"));
    const char *found = first_toolkit(prefixes);
    if (found)
        return found;
    g_ptr_array_set_size(prefixes, 0);
    static const char *const usual_places[] = {"usr/local/cuda", "usr/local/cuda-*", "opt/cuda", "usr"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual_places); i++)
        folder_glob("/", usual_places[i], prefixes);
    g_ptr_array_add(prefixes, (void *)installation_cuda_prefix());
    found = first_toolkit(prefixes);
    return found ? found : first_toolkit(python_folders());
}

static void add_system_folders(Toolkit *toolkit) {
    environment_add_search_path("CPATH", toolkit->system_folders);
    environment_add_search_path("CPLUS_INCLUDE_PATH", toolkit->system_folders);
    environment_add_search_path("C_INCLUDE_PATH", toolkit->system_folders);
    folder_glob(toolkit->path, "include{,/cccl}", toolkit->system_folders);
    folder_glob("/usr", "{local/include,include,include/*-linux-gnu,include/c++/*}", toolkit->system_folders);
    const char *carried[] = {path_resolve(installation_clang_folder(), "include"), installation_cxx_headers(),
                             installation_c_headers()};
    for (size_t i = 0; i < G_N_ELEMENTS(carried); i++)
        if (carried[i])
            g_ptr_array_add(toolkit->system_folders, (void *)carried[i]);
}

/* CUDA 12 has a folder for each wheel, and may lie beside CUDA 13, whose wheels share one. The libraries' headers,
 * which PyTorch's include, may be in the user's environment while the toolkit is in cudalint's own. */
static void add_other_wheels(Toolkit *toolkit) {
    static const char libraries[] = "nvidia/{cublas,cudnn,cufft,cufile,curand,cusolver,cusparse,nccl,nvtx}/include";
    const char *packages = path_folder(path_folder(toolkit->path));
    GPtrArray *folders = toolkit->extra_folders;
    if (strcmp(path_name(toolkit->path), "cuda_runtime") == 0)
        folder_glob(packages, "nvidia/cuda_*/include", folders);
    folder_glob(packages, libraries, folders);
    bool has_libraries =
        folder_has(toolkit->path, "include/cublas_v2.h") || folder_has(packages, "nvidia/cublas/include/cublas_v2.h");
    for (guint i = 0; !has_libraries && i < python_folders()->len; i++) {
        const char *other = python_folders()->pdata[i];
        has_libraries = other != packages && folder_has(other, "torch/version.py");
        if (has_libraries) {
            folder_glob(other, "nvidia/cu[0-9]*/include", folders);
            folder_glob(other, libraries, folders);
        }
    }
    g_ptr_array_remove(folders, (void *)path_resolve(toolkit->path, "include"));
}

static int read_version(const char *toolkit) {
    static const char definition[] = "#define CUDART_VERSION";
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path_resolve(toolkit, "include/cuda_runtime_api.h"), &text, NULL, NULL)
                            ? strstr(text, definition)
                            : NULL;
    return found ? (int)g_ascii_strtoll(found + strlen(definition), NULL, 10) : 0;
}

Toolkit *toolkit_find(const char *requested, const char *compiler, GError **error) {
    const char *path = requested ? toolkit_below(path_resolve(NULL, requested)) : search_for_toolkit(compiler);
    if (!path) {
        if (requested)
            (void)REPORT_FAIL(error,
                              "--cuda-path: no CUDA toolkit in '%s': it lacks include/cuda_runtime.h or include/crt",
                              requested);
        else
            (void)REPORT_FAIL(error, "no CUDA toolkit found: install one, or name it with --cuda-path DIR");
        return NULL;
    }
    Toolkit *toolkit = g_new(Toolkit, 1);
    *toolkit = (Toolkit){path, read_version(path), g_ptr_array_new(), g_ptr_array_new()};
    if (strcmp(path_name(path_folder(path)), "nvidia") == 0)
        add_other_wheels(toolkit);
    add_system_folders(toolkit);
    return toolkit;
}

void toolkit_free(Toolkit *toolkit) {
    g_ptr_array_unref(toolkit->extra_folders);
    g_ptr_array_unref(toolkit->system_folders);
    g_free(toolkit);
}
