/* CUPTI comes with the toolkit and not with the driver, so it may be anywhere. One that the process has already loaded
 * comes first, since two cannot work side by side. */
#include "interposer/hooks/cupti.h"
#include "interposer/hooks/loader/next.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_MAJOR = 12 };

static void *open_below(const char *root, const char *name) {
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64", "../../extras/CUPTI/lib64",
                                          "../cuda_cupti/lib"};
    void *library = NULL;
    for (size_t i = 0; root && !library && i < sizeof folders / sizeof *folders; i++) {
        char path[2 * PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s/%s", root, folders[i], name);
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

static const char *root_of_loaded_runtime(char path[PATH_MAX]) {
    if (!next_loaded_library("libcudart", ".so", path) || !strchr(path, '/'))
        return NULL;
    memcpy(strrchr(path, '/'), "/..", sizeof "/..");
    return path;
}

/* Installed from a wheel, this library is in lib/cudaguard of a Python environment, and NVIDIA's wheels are nearby. */
static void *open_in_own_environment(const char *name) {
    Dl_info self;
    if (!dladdr((void *)open_in_own_environment, &self) || !strchr(self.dli_fname, '/'))
        return NULL;
    char pattern[2 * PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%.*s/../../lib*/python3*/*-packages/nvidia/*/lib/%s",
                   (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
    glob_t found = {0};
    void *library = glob(pattern, 0, NULL, &found) == 0 ? dlopen(found.gl_pathv[0], RTLD_LAZY) : NULL;
    globfree(&found);
    return library;
}

static void *open_version(int major) {
    char name[32], path[PATH_MAX];
    (void)snprintf(name, sizeof name, "libcupti.so.%d", major);
    const char *roots[] = {root_of_loaded_runtime(path),
                           getenv("CUDA_HOME"),
                           getenv("CUDA_PATH"),
                           getenv("CONDA_PREFIX"),
                           "/usr/local/cuda",
                           "/opt/cuda",
                           CUDA_PREFIX[0] == '/' ? CUDA_PREFIX : NULL};
    void *library = dlopen(name, RTLD_LAZY);
    for (size_t i = 0; !library && i < sizeof roots / sizeof *roots; i++)
        library = open_below(roots[i], name);
    return library ? library : open_in_own_environment(name);
}

void *cupti_open_library(int driver_major) {
    char path[PATH_MAX];
    void *library = next_loaded_library("libcupti", ".so", path) ? dlopen(path, RTLD_LAZY) : NULL;
    for (int major = driver_major; !library && major >= OLDEST_MAJOR; major--)
        library = open_version(major);
    (void)dlerror();
    return library;
}
