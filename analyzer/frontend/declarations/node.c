#include "analyzer/frontend/declarations/node.h"

#include "analyzer/frontend/declarations/types.h"

static bool is_kept(CXCursor cursor) {
    if (clang_isReference(cursor.kind))
        return cursor.kind == CXCursor_MemberRef || cursor.kind == CXCursor_VariableRef ||
               cursor.kind == CXCursor_LabelRef;
    return !clang_isAttribute(cursor.kind);
}

static Node *build(GPtrArray *pool, CXCursor cursor, Node *parent) {
    bool is_leaf = parent && clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_VarDecl &&
                   cursor.kind != CXCursor_UnexposedDecl;
    g_autoptr(GArray) children = is_leaf ? NULL : cursor_children(cursor);
    guint count = children ? children->len : 0;
    Node *node = g_malloc(sizeof(Node) + count * sizeof(Node *));
    g_ptr_array_add(pool, node);
    *node = (Node){.cursor = cursor, .kind = cursor.kind, .parent = parent, .children = (Node **)(node + 1)};
    for (guint i = 0; i < count; i++)
        if (is_kept(CURSOR_AT(children, i)))
            node->children[node->count++] = build(pool, CURSOR_AT(children, i), node);
    return node;
}

Node *node_build(GPtrArray *pool, CXCursor cursor) {
    return clang_Cursor_isNull(cursor) ? NULL : build(pool, cursor, NULL);
}

const IrType *node_type(Translation *t, Node *node) {
    if (!node->type)
        node->type = type_of(t, clang_getCursorType(node->cursor));
    return node->type;
}

const Span *node_span(Translation *t, Node *node) {
    if (!node->has_span)
        node->span = span_of_range(t, clang_getCursorExtent(node->cursor));
    node->has_span = true;
    return &node->span;
}

Node *node_last(const Node *node) {
    return node->count ? node->children[node->count - 1] : NULL;
}

CXCursor node_target(const Node *node) {
    return clang_getCursorReferenced(node->cursor);
}

bool node_is(const Node *node, CXCursor expression) {
    return node->cursor.data[1] == expression.data[1]; /* clang_equalCursors also compares the way that led to them */
}

bool node_is_explicit_cast(const Node *node) {
    switch (node->kind) {
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXDynamicCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr: return node->count > 0;
    default: return false;
    }
}

/* libclang gives one kind to implicit conversions and to much else, but only they cover the same text as their child.
 */
bool node_is_wrapper(const Node *node) {
    if (node->count != 1 || !clang_isExpression(node->children[0]->kind))
        return false;
    return node->kind == CXCursor_ParenExpr ||
           (node->kind == CXCursor_UnexposedExpr &&
            clang_equalRanges(clang_getCursorExtent(node->cursor), clang_getCursorExtent(node->children[0]->cursor)));
}

Node *node_unwrap(Node *node) {
    while (node_is_wrapper(node))
        node = node->children[0];
    return node;
}

Node *node_uncast(Node *node) {
    node = node_unwrap(node);
    while (node_is_explicit_cast(node))
        node = node_unwrap(node_last(node));
    return node;
}

Node *node_user(const Node *node) {
    Node *user = node->parent;
    while (user && node_is_wrapper(user))
        user = user->parent;
    return user;
}

Node *node_find(Node *node, bool (*test)(Node *, const void *), const void *context, bool into_lambdas) {
    if (test(node, context))
        return node;
    Node *found = NULL;
    for (uint32_t i = 0; i < node->count && !found && (into_lambdas || node->kind != CXCursor_LambdaExpr); i++)
        found = node_find(node->children[i], test, context, into_lambdas);
    return found;
}

bool node_has_kind(Node *node, const void *kind) {
    return node->kind == *(const enum CXCursorKind *)kind;
}
