#include "analyzer/frontend/ast/cursor.h"

#include <string.h>

const char *intern_clang(CXString string) {
    const char *text = clang_getCString(string);
    const char *interned = g_intern_string(text ? text : "");
    clang_disposeString(string);
    return interned;
}

const char *cursor_name(CXCursor cursor) {
    return intern_clang(clang_getCursorSpelling(cursor));
}

static const char *plain_name(CXCursor cursor) {
    const char *name = cursor_name(cursor);
    if (cursor_is_record(cursor) && strchr(name, '('))
        return g_str_has_prefix(name, "(lambda") ? "lambda" : "unnamed";
    bool may_have_arguments = cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor;
    return may_have_arguments ? intern_format("%.*s", (int)strcspn(name, "<"), name) : name;
}

const char *cursor_qualified_name(CXCursor cursor) {
    g_autoptr(GString) name = g_string_new(plain_name(cursor));
    for (CXCursor scope = clang_getCursorSemanticParent(cursor);
         clang_isDeclaration(scope.kind) && !cursor_is_function(scope); scope = clang_getCursorSemanticParent(scope)) {
        bool is_named = scope.kind == CXCursor_Namespace
                            ? !clang_Cursor_isInlineNamespace(scope) && !clang_Cursor_isAnonymous(scope)
                            : cursor_is_record(scope);
        if (is_named)
            g_string_prepend(g_string_prepend(name, "::"), plain_name(scope));
    }
    return g_intern_string(name->str);
}

static enum CXChildVisitResult collect_child(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData children) {
    g_array_append_val((GArray *)children, child);
    return CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor cursor) {
    GArray *children = g_array_new(false, false, sizeof(CXCursor));
    clang_visitChildren(cursor, collect_child, children);
    return children;
}

static enum CXChildVisitResult stop_at_kind(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData kind) {
    return child.kind == *(enum CXCursorKind *)kind ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool cursor_has_child(CXCursor cursor, enum CXCursorKind kind) {
    return clang_visitChildren(cursor, stop_at_kind, &kind) != 0;
}

bool cursor_is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction;
}

bool cursor_is_record(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_UnionDecl;
}

bool cursor_is_variable(CXCursor cursor) {
    return cursor.kind == CXCursor_VarDecl ||
           (cursor.kind == CXCursor_UnexposedDecl && clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1);
}

bool cursor_is_library(CXCursor cursor) {
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return true;
    CXCursor outermost = cursor;
    for (CXCursor scope = cursor; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope))
        outermost = scope;
    const char *name = outermost.kind == CXCursor_Namespace ? cursor_name(outermost) : "";
    return strcmp(name, "thrust") == 0 || strcmp(name, "cub") == 0;
}

bool cursor_integer(CXCursor cursor, int64_t *value) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

static guint hash_cursor(const void *cursor) {
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(const void *a, const void *b) {
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

GHashTable *declaration_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(hash_cursor, equal_cursors, g_free, free_value);
}

void *declaration_lookup(GHashTable *table, CXCursor declaration) {
    CXCursor key = clang_getCanonicalCursor(declaration);
    return g_hash_table_lookup(table, &key);
}

void declaration_insert(GHashTable *table, CXCursor declaration, void *value) {
    CXCursor key = clang_getCanonicalCursor(declaration);
    g_hash_table_insert(table, g_memdup2(&key, sizeof key), value);
}

bool cursor_is_template_pattern(CXCursor declaration) {
    for (CXCursor scope = declaration; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_ClassTemplate || scope.kind == CXCursor_FunctionTemplate ||
            scope.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}
