/* Source to IR. Nothing outside this folder includes clang-c. */
#ifndef ANALYZER_FRONTEND_FRONTEND_H
#define ANALYZER_FRONTEND_FRONTEND_H

#include "analyzer/ir/ir.h"

typedef struct {
    const char *file;               /* absolute */
    const char *const *flags;       /* the project's, already in clang's words: -x, -std, -I, -isystem, -D, -include */
    const char *cuda_path;          /* holds include/cuda_runtime.h */
    const char *precompiled_header; /* from frontend_precompile with the same flags, or NULL */
    /* Each of the rest may be NULL. */
    const char *const *compiler_macros; /* what the build's compiler defines and clang does not: _NAME or _NAME=VALUE */
    const char *const *settled_macros;  /* the names whose value the user has chosen */
    const char *const *likely_headers;  /* the user's own; knowing them can save a second parse */
    const char *instances;              /* code that is read after the source, from IrUnread.trials */
    bool skips_bodies;                  /* of the functions in a header that is precompiled */
} ParseRequest;

/* Adds the flags and the prelude that make libclang read what nvcc reads. Appends to `dependencies` the path (a new
 * string) of each file that was read. Fails only if there is no translation unit at all. */
IrUnit *frontend_parse(const ParseRequest *request, GPtrArray *dependencies, GError **error);

/* Precompiles the CUDA prelude and `request->file`, a header that includes only library headers. */
bool frontend_precompile(const ParseRequest *request, const char *output, GPtrArray *dependencies, GError **error);

/* Names libclang's version, for cache keys and --version. */
const char *frontend_version(void);

#endif
