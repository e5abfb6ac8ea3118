/* An expression as the user wrote it, for messages. */
#include "analyzer/frontend/declarations/node.h"

#include "analyzer/frontend/ast/launch_syntax.h"
#include "analyzer/frontend/declarations/types.h"

enum { MAX_WORDS = 100, MAX_WORDS_DEPTH = 8 };

static void append_source(GString *words, const Span *span) {
    uint32_t previous_end = span->begin;
    for (Lexer s = lexer_start(span->file->text, span->begin, span->end);
         s.kind != TOKEN_END && words->len <= MAX_WORDS; lexer_advance(&s)) {
        if (s.begin > previous_end)
            g_string_append_c(words, ' ');
        g_string_append_len(words, s.text + s.begin, s.end - s.begin);
        previous_end = s.end;
    }
}

static void append_words(Translation *t, GString *words, Node *node, int depth);

static void append_around(Translation *t, GString *words, const char *before, Node *node, const char *after,
                          int depth) {
    g_string_append(words, before);
    append_words(t, words, node, depth + 1);
    g_string_append(words, after);
}

static void append_operation(Translation *t, GString *words, Node *node, int depth) {
    if (node->kind == CXCursor_UnaryOperator) {
        enum CXUnaryOperatorKind operator = clang_getCursorUnaryOperatorKind(node->cursor);
        append_around(t, words, intern_clang(clang_getUnaryOperatorKindSpelling(operator)), node->children[0], "",
                      depth);
        return;
    }
    append_around(t, words, "", node->children[0], " ", depth);
    g_string_append(words, cursor_name(node->cursor));
    append_around(t, words, " ", node->children[1], "", depth);
}

/* Code from a macro's body has no text of its own, so it is printed from the tree. */
static void append_from_tree(Translation *t, GString *words, Node *node, int depth) {
    int64_t value;
    if (node->kind == CXCursor_MemberRefExpr) {
        if (node->count)
            append_around(t, words, "", node->children[0],
                          node_type(t, node->children[0])->kind == IR_TYPE_POINTER ? "->" : ".", depth);
        g_string_append(words, cursor_name(node->cursor));
    } else if (node->kind == CXCursor_ArraySubscriptExpr) {
        append_around(t, words, "", node->children[0], "", depth);
        append_around(t, words, "[", node->children[1], "]", depth);
    } else if (node->kind == CXCursor_UnaryOperator || node->kind == CXCursor_BinaryOperator) {
        bool is_nested = depth > 0 && node->kind == CXCursor_BinaryOperator;
        g_string_append(words, is_nested ? "(" : "");
        append_operation(t, words, node, depth);
        g_string_append(words, is_nested ? ")" : "");
    } else if (node->kind == CXCursor_CXXThisExpr) {
        g_string_append(words, "this");
    } else if (*cursor_name(node->cursor)) {
        g_string_append(g_string_append(words, cursor_name(node->cursor)),
                        node->kind == CXCursor_CallExpr ? "(...)" : "");
    } else if (cursor_integer(node->cursor, &value)) {
        g_string_append_printf(words, "%" G_GINT64_FORMAT, value);
    } else {
        g_string_append(words, "...");
    }
}

static bool names_variable(Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == CXCursor_MemberRefExpr ||
           (node->kind == CXCursor_DeclRefExpr && node_target(node).kind != CXCursor_EnumConstantDecl);
}

static void append_words(Translation *t, GString *words, Node *node, int depth) {
    node = node_uncast(node);
    const Span *span = node_span(t, node);
    bool is_named_constant = !span->is_written && span->file && span->end > span->begin &&
                             (span->file->text[span->end - 1] != ')' && span->file->text[span->begin] != DIM3_BRACE) &&
                             !node_find(node, names_variable, NULL, false);
    bool is_operand =
        depth > 0 && (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_ConditionalOperator);
    if (span->is_written || is_named_constant) {
        g_string_append(words, is_operand && span->is_written ? "(" : "");
        append_source(words, span);
        g_string_append(words, is_operand && span->is_written ? ")" : "");
    } else if (depth < MAX_WORDS_DEPTH) {
        append_from_tree(t, words, node, depth);
    } else {
        g_string_append(words, "...");
    }
}

const char *node_words(Translation *t, Node *node) {
    g_autoptr(GString) words = g_string_new(NULL);
    append_words(t, words, node, 0);
    if (words->len > MAX_WORDS)
        g_string_append(g_string_truncate(words, MAX_WORDS), "...");
    return g_intern_string(words->str);
}
