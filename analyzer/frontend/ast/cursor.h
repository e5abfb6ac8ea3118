/* Conveniences over libclang's cursors and strings. */
#ifndef ANALYZER_FRONTEND_AST_CURSOR_H
#define ANALYZER_FRONTEND_AST_CURSOR_H

#include "analyzer/text/strings.h"

#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>

/* Disposes of its argument. */
const char *intern_clang(CXString string);
const char *cursor_name(CXCursor cursor);
/* With its namespaces and classes, as IrFunction.name. */
const char *cursor_qualified_name(CXCursor cursor);
/* A GArray of CXCursor. */
GArray *cursor_children(CXCursor cursor);
#define CURSOR_AT(array, index) g_array_index(array, CXCursor, index)
bool cursor_has_child(CXCursor cursor, enum CXCursorKind kind);
bool cursor_is_function(CXCursor cursor);
bool cursor_is_template_pattern(CXCursor declaration);
bool cursor_is_record(CXCursor cursor);
/* Instances of variable templates too, but not parameters. */
bool cursor_is_variable(CXCursor cursor);
/* Whether it is declared in a system header, or in a copy of Thrust or CUB. */
bool cursor_is_library(CXCursor cursor);
/* The value of a constant expression or variable. libclang ignores side effects. */
bool cursor_integer(CXCursor cursor, int64_t *value);

/* A table keyed by declaration, whichever of its redeclarations is given. */
GHashTable *declaration_table_new(GDestroyNotify free_value);
void *declaration_lookup(GHashTable *table, CXCursor declaration);
void declaration_insert(GHashTable *table, CXCursor declaration, void *value);

#endif
