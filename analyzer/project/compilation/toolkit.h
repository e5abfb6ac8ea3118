/* The CUDA toolkit on this machine. */
#ifndef ANALYZER_PROJECT_COMPILATION_TOOLKIT_H
#define ANALYZER_PROJECT_COMPILATION_TOOLKIT_H

#include <glib.h>

typedef struct {
    const char *path;          /* holds include/cuda_runtime.h */
    int version;               /* as CUDART_VERSION */
    GPtrArray *extra_folders;  /* more of its headers, which pip spreads over many packages */
    GPtrArray *system_folders; /* where the parser looks without being told, the toolkit's own included */
} Toolkit;

/* `requested` is the value of --cuda-path and `compiler` the nvcc that the build uses; either may be NULL. */
Toolkit *toolkit_find(const char *requested, const char *compiler, GError **error);
void toolkit_free(Toolkit *toolkit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolkit, toolkit_free)

#endif
