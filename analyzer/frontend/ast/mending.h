/* Changes to the text of the user's files that make libclang read them as the real build does. None moves a byte. */
#ifndef ANALYZER_FRONTEND_AST_MENDING_H
#define ANALYZER_FRONTEND_AST_MENDING_H

#include <glib.h>
#include <stdbool.h>

/* Macros such as __NVCC__ and _OPENMP would mislead library headers about the compiler that reads them. So the user's
 * files get another name for each, which only they use. */
const char *mending_private_definition(const char *definition);
const char *mending_original_name(const char *name);

/* Renames the macros of `definitions` (NAME or NAME=VALUE), and blanks `#pragma GCC system_header`, which would make
 * the file count as a library's. An #include of a toolkit by a path that this machine lacks loses its folder. Returns
 * whether the text changed. */
bool mending_apply(char *text, size_t size, const char *const *definitions);

#endif
