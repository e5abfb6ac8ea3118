/* A function's cursors as a tree that can be indexed and climbed. References to types and attributes are left out. */
#ifndef ANALYZER_FRONTEND_DECLARATIONS_NODE_H
#define ANALYZER_FRONTEND_DECLARATIONS_NODE_H

#include "analyzer/frontend/ast/source.h"

typedef struct Node Node;
struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    Node *parent;
    Node **children;
    uint32_t count;
    /* Filled when first asked for. */
    const IrType *type;
    bool has_span;
    Span span;
};

/* `pool` receives the memory. Returns NULL for a null cursor. */
Node *node_build(GPtrArray *pool, CXCursor cursor);
const IrType *node_type(Translation *t, Node *node);
const Span *node_span(Translation *t, Node *node);
Node *node_last(const Node *node);
/* What a name, a member or a constructor call refers to. */
CXCursor node_target(const Node *node);

bool node_is(const Node *node, CXCursor expression);
bool node_is_explicit_cast(const Node *node);
bool node_is_wrapper(const Node *node);
/* Steps inside parentheses and what the compiler adds: conversions and the bookkeeping of temporaries. */
Node *node_unwrap(Node *node);
/* The same, and inside written casts. */
Node *node_uncast(Node *node);
/* The nearest ancestor that node_unwrap would not step through. */
Node *node_user(const Node *node);
/* The first node at or below `node` that satisfies the test, not looking into lambdas unless asked to. */
Node *node_find(Node *node, bool (*test)(Node *, const void *), const void *context, bool into_lambdas);
bool node_has_kind(Node *node, const void *kind);

/* words.c: the user's words for an expression, as IrOperand.text. */
const char *node_words(Translation *t, Node *node);

#endif
