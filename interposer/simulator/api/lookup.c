/* Finding driver functions by name. The answer is the process's first definition, which is cudaguard's hook if it has
 * one. A runtime that is linked into a library or a program finds all its functions so, and then asks for the real
 * driver's private tables: that is where it has to fail, and where it is named. */
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/machine/notes.h"
#include "interposer/simulator/machine/runtime_version.h"

#include <cuda.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 128, NEWEST_REVISION = 4, CALLER_DEPTH = 8 };

/* The revisions that a caller gets only by asking for a late enough CUDA. It always gets the others. */
static const struct {
    const char *name;
    int revision, since;
} late_revisions[] = {
    {"cuCtxCreate", 3, 11040},
    {"cuCtxCreate", 4, 12050},
    {"cuCtxGetDevice", 2, 13000},
    {"cuCtxSynchronize", 2, 13000},
    {"cuStreamGetCtx", 2, 12050},
    {"cuStreamGetCaptureInfo", 3, 12030},
    {"cuMemPrefetchAsync", 2, 12020},
    {"cuMemAdvise", 2, 12020},
    {"cuGetProcAddress", 2, 12000},
    {"cuGraphAddDependencies", 2, 12030},
    {"cuStreamUpdateCaptureDependencies", 2, 12030},
};

static bool is_too_late(const char *name, int revision, int version) {
    for (size_t i = 0; i < sizeof late_revisions / sizeof *late_revisions; i++)
        if (late_revisions[i].revision == revision && strcmp(late_revisions[i].name, name) == 0)
            return version < late_revisions[i].since;
    return false;
}

static void *find_symbol(const char *name, int revision, const char *suffix) {
    char symbol[NAME_BYTES];
    if (revision > 1)
        snprintf(symbol, sizeof symbol, "%s_v%d%s", name, revision, suffix);
    else
        snprintf(symbol, sizeof symbol, "%s%s", name, suffix);
    void *hook = dlvsym(RTLD_DEFAULT, symbol, "CUDAGUARD_DRIVER");
    return hook ? hook : dlsym(RTLD_DEFAULT, symbol);
}

static cudaError_t look_up(const char *name, void **function, int version, bool per_thread, int *result) {
    TRY(valid_if(name && function));
    *function = NULL;
    for (int revision = NEWEST_REVISION; !*function && revision > 0 && strncmp(name, "cu", 2) == 0; revision--) {
        if (is_too_late(name, revision, version))
            continue;
        *function = per_thread ? find_symbol(name, revision, "_ptsz") : NULL;
        *function = per_thread && !*function ? find_symbol(name, revision, "_ptds") : *function;
        *function = *function ? *function : find_symbol(name, revision, "");
    }
    (void)ANSWER(result, *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    return cudaSuccess;
}

static bool wants_per_thread(uint64_t flags, bool by_default) {
    return flags == CU_GET_PROC_ADDRESS_DEFAULT ? by_default : flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
}

/* These take no lock: the loader has its own, which a library's start-up code holds while it registers kernels. */
#define LOOKUP(symbol, identifier, parameters, version, by_default, result)                                            \
    EXPORT_AS(symbol, cudaError_t, identifier, parameters) {                                                           \
        return look_up(name, function, version, wants_per_thread(flags, by_default), result);                          \
    }
#define PLAIN (const char *name, void **function, uint64_t flags, int *result)
#define VERSIONED (const char *name, void **function, int version, uint64_t flags, int *result)

// clang-format off
LOOKUP("cuGetProcAddress", get_address, (const char *name, void **function, int version, uint64_t flags), version, false, NULL)
LOOKUP("cuGetProcAddress_v2", get_address_v2, VERSIONED, version, false, result)
LOOKUP("cudaGetDriverEntryPointByVersion", get_versioned_entry, VERSIONED, version, false, result)
LOOKUP("cudaGetDriverEntryPointByVersion_ptsz", get_versioned_entry_ptsz, VERSIONED, version, true, result)
LOOKUP("cudaGetDriverEntryPoint", get_entry, PLAIN, machine_runtime_major() * 1000, false, result)
LOOKUP("cudaGetDriverEntryPoint_ptsz", get_entry_ptsz, PLAIN, machine_runtime_major() * 1000, true, result)
// clang-format on

/* The first file on the stack that is not one of cudaguard's libraries. */
static const char *calling_file(void) {
    void *frames[CALLER_DEPTH];
    int depth = backtrace(frames, CALLER_DEPTH);
    for (int i = 0; i < depth; i++) {
        Dl_info about;
        if (dladdr(frames[i], &about) && !strstr(basename(about.dli_fname), "libcudaguard"))
            return basename(about.dli_fname);
    }
    return "a library";
}

EXPORT(cudaError_t, cuGetExportTable, (const void **table)) {
    char what[2 * NAME_BYTES];
    snprintf(what, sizeof what, "%s, whose built-in CUDA runtime needs a real GPU", calling_file());
    machine_note_unsupported(what);
    (void)ANSWER(table, NULL);
    return cudaErrorNoDevice;
}
