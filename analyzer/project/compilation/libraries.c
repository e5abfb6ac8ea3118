#include "analyzer/project/compilation/libraries.h"

#include "analyzer/project/compilation/environment.h"
#include "analyzer/project/files/paths.h"
#include "analyzer/project/files/scan.h"

static const GPtrArray *python_library_folders(void) {
    static GPtrArray *folders;
    if (folders)
        return folders;
    folders = g_ptr_array_new();
    const GPtrArray *packages = python_folders();
    for (guint i = 0; i < packages->len; i++) {
        if (folder_has(packages->pdata[i], "Python.h"))
            g_ptr_array_add(folders, packages->pdata[i]);
        folder_glob(packages->pdata[i], "torch/include{,/torch/csrc/api/include}", folders);
        folder_glob(packages->pdata[i], "{pybind11,numpy/*core,nvidia/{cudnn,nccl,nvshmem}}/include", folders);
    }
    return folders;
}

static const GPtrArray *native_library_folders(void) {
    static GPtrArray *folders;
    if (folders)
        return folders;
    folders = g_ptr_array_new();
    static const char *const prefixes[] = {"CONDA_PREFIX", "MPI_HOME", "NCCL_HOME", "NVSHMEM_HOME"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (environment_folder(prefixes[i]))
            folder_glob(environment_folder(prefixes[i]), "include", folders);
    folder_glob("/usr", "{lib/*/openmpi/include,include/*/mpich,include/{eigen3,opencv4,hdf5/serial}}", folders);
    return folders;
}

const char *library_find_include_folder(const char *name) {
    static const char *const from_python[] = {"THC/",  "pybind11/", "Python.h", "numpy/",
                                              "cudnn", "nccl.h",    "nvshmem",  NULL};
    const GPtrArray *lists[] = {native_library_folders(), header_is_pytorchs(name) || has_any_prefix(name, from_python)
                                                              ? python_library_folders()
                                                              : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; lists[i] && j < lists[i]->len; j++)
            if (path_is_file(path_resolve(lists[i]->pdata[j], name)))
                return lists[i]->pdata[j];
    return NULL;
}
