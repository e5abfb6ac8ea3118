/* Launches that nvcc accepts and clang does not: kernel<< <grid, block>> >(), as some editors leave it, and braces for
 * a dim3, as in kernel<<<{x, y}, block>>>(). The text is mended without moving any of it. */
#ifndef ANALYZER_FRONTEND_AST_LAUNCH_SYNTAX_H
#define ANALYZER_FRONTEND_AST_LAUNCH_SYNTAX_H

#include <glib.h>

/* An opening brace gives way to this letter. With the word that follows, it names a macro for `dim3{word`. */
#define DIM3_BRACE '$'

/* A copy of the same length, or NULL if nothing needs mending. Adds the interned flags that define the macros. */
char *launch_syntax_mended(const char *text, size_t size, GPtrArray *flags);

#endif
