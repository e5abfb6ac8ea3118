/* What a quick look at a file's tokens tells, without preprocessing it: enough to decide whether and how to parse it.
 * All branches of a conditional are read. Strings are interned. */
#ifndef ANALYZER_PROJECT_FILES_SCAN_H
#define ANALYZER_PROJECT_FILES_SCAN_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name; /* as written */
    bool angled;
    bool is_probe;       /* named by __has_include */
    bool is_certain;     /* under no condition but the file's include guard */
    const char *enabler; /* X, when it stands directly under #ifdef X, #if X or #if defined(X) */
} Include;

typedef struct {
    const char *refusal;           /* why the file cannot be parsed, or NULL */
    GArray *includes;              /* of Include */
    GHashTable *macros;            /* the set of names that it #defines */
    GHashTable *defined_functions; /* the set of unqualified names, without static ones */
    GHashTable *called_functions;
    bool names_cuda;      /* a name of CUDA's or of one of its libraries */
    bool calls_cuda;      /* such a name before a parenthesis, or a launch */
    bool needs_cuda_mode; /* only a CUDA compiler can read it */
    bool is_foreign;      /* it certainly includes the runtime of SYCL or HIP */
    bool needs_cxx20;
    bool has_computed_include; /* "#include MACRO" */
    bool configures_library;   /* defines a macro that changes what library headers declare */
} Scan;

Scan *scan_text(const char *text, size_t length);
void scan_free(Scan *scan);
/* Reads each file once; the result is never freed. */
const Scan *scan_file(const char *path);
bool scan_defines_main(const Scan *scan);
/* By its name in an #include. */
bool header_is_pytorchs(const char *name);
/* Whether defining this macro may change what system, CUDA or PyTorch headers declare. */
bool macro_configures_library(const char *name);

#endif
