#include "analyzer/text/lexer.h"

#include "analyzer/text/strings.h"

#include <glib.h>
#include <string.h>

static char peek(const Lexer *s, uint32_t at) {
    return at < s->limit ? s->text[at] : '\0';
}

static bool is_word_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static uint32_t after_continuation(const Lexer *s, uint32_t at) {
    uint32_t newline = at + 1 + (peek(s, at + 1) == '\r');
    return peek(s, at) == '\\' && peek(s, newline) == '\n' ? newline + 1 : at;
}

static uint32_t after_block_comment(const Lexer *s, uint32_t at) {
    if (peek(s, at) != '/' || peek(s, at + 1) != '*')
        return at;
    const char *close = memmem(s->text + at + 2, s->limit - at - 2, "*/", 2);
    return close ? (uint32_t)(close - s->text) + 2 : s->limit;
}

static uint32_t end_of_line(const Lexer *s, uint32_t at) {
    while (at < s->limit && s->text[at] != '\n')
        at = MAX(after_continuation(s, at), at + 1);
    return at;
}

static uint32_t after_space(const Lexer *s, uint32_t at) {
    for (;;) {
        uint32_t next = MAX(after_continuation(s, at), after_block_comment(s, at));
        if (g_ascii_isspace(peek(s, at)))
            next = at + 1;
        else if (peek(s, at) == '/' && peek(s, at + 1) == '/')
            next = end_of_line(s, at);
        if (next == at)
            return at;
        at = next;
    }
}

static uint32_t after_quoted(const Lexer *s, uint32_t at) {
    char quote = s->text[at++];
    while (at < s->limit && s->text[at] != quote && s->text[at] != '\n')
        at = MAX(after_continuation(s, at), at + 1 + (s->text[at] == '\\'));
    return MIN(at + (peek(s, at) == quote), s->limit);
}

static uint32_t after_raw_string(const Lexer *s, uint32_t quote) {
    enum { MAX_DELIMITER = 16 };
    const char *open = memchr(s->text + quote, '(', MIN(s->limit - quote, MAX_DELIMITER + 2));
    if (!open)
        return quote;
    g_autofree char *delimiter = g_strndup(s->text + quote + 1, open - s->text - quote - 1);
    g_autofree char *closing = g_strconcat(")", delimiter, "\"", NULL);
    const char *close = memmem(open, s->text + s->limit - open, closing, strlen(closing));
    return close ? (uint32_t)(close - s->text + strlen(closing)) : s->limit;
}

static bool follows(const Lexer *s, uint32_t at, const char *text) {
    return at >= strlen(text) && memcmp(s->text + at - strlen(text), text, strlen(text)) == 0;
}

static bool starts_line(const Lexer *s, uint32_t at) {
    while (follows(s, at, " ") || follows(s, at, "\t"))
        at--;
    if (follows(s, at, "\\\n") || follows(s, at, "\\\r\n"))
        return false;
    return at == 0 || follows(s, at, "\n") || follows(s, at, BYTE_ORDER_MARK) || follows(s, at, "*/");
}

static uint32_t after_directive(const Lexer *s, uint32_t at) {
    while (at < s->limit && s->text[at] != '\n') {
        if (s->text[at] == '"' || s->text[at] == '\'')
            at = after_quoted(s, at);
        else if (s->text[at] == '/' && peek(s, at + 1) == '/')
            at = end_of_line(s, at);
        else
            at = MAX(MAX(after_continuation(s, at), after_block_comment(s, at)), at + 1);
    }
    return at;
}

void lexer_advance(Lexer *s) {
    uint32_t at = s->begin = after_space(s, s->end);
    char first = peek(s, at);
    if (at >= s->limit) {
        s->kind = TOKEN_END;
    } else if (first == '"' || first == '\'') {
        s->kind = TOKEN_LITERAL;
        at = after_quoted(s, at);
    } else if (g_ascii_isdigit(first)) {
        s->kind = TOKEN_LITERAL;
        while (is_word_character(peek(s, at)) || peek(s, at) == '.' || peek(s, at) == '\'')
            at++;
    } else if (is_word_character(first)) {
        while (is_word_character(peek(s, at)))
            at++;
        bool is_raw = at - s->begin <= strlen("u8R") && s->text[at - 1] == 'R' && peek(s, at) == '"';
        s->kind = is_raw ? TOKEN_LITERAL : TOKEN_WORD;
        at = is_raw ? after_raw_string(s, at) : at;
    } else if (first == '#' && starts_line(s, at)) {
        s->kind = TOKEN_DIRECTIVE;
        at = after_directive(s, at);
    } else {
        s->kind = TOKEN_PUNCTUATION;
        at++;
    }
    s->end = at;
}

Lexer lexer_start(const char *text, uint32_t begin, uint32_t limit) {
    Lexer lexer = {.text = text, .limit = limit, .end = MIN(begin, limit)};
    if (begin == 0 && limit >= strlen(BYTE_ORDER_MARK) && follows(&lexer, strlen(BYTE_ORDER_MARK), BYTE_ORDER_MARK))
        lexer.end = strlen(BYTE_ORDER_MARK);
    lexer_advance(&lexer);
    return lexer;
}

bool lexer_is(const Lexer *s, const char *token) {
    size_t length = strlen(token);
    return s->end - s->begin == length && memcmp(s->text + s->begin, token, length) == 0;
}

bool lexer_accept(Lexer *s, const char *token) {
    bool matches = lexer_is(s, token);
    if (matches)
        lexer_advance(s);
    return matches;
}

void lexer_skip_group(Lexer *s) {
    int depth = 0;
    do {
        if (s->kind == TOKEN_PUNCTUATION) {
            char c = s->text[s->begin];
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        }
        lexer_advance(s);
    } while (depth > 0 && s->kind != TOKEN_END);
}

const char *lexer_word(const Lexer *s) {
    g_autofree char *word = g_strndup(s->text + s->begin, s->end - s->begin);
    return g_intern_string(word);
}

Lexer lexer_inside(const Lexer *directive) {
    return lexer_start(directive->text, directive->begin + 1, directive->end);
}

Lexer lexer_next(Lexer s) {
    lexer_advance(&s);
    return s;
}

bool lexer_is_any(const Lexer *s, const char *const *tokens) {
    while (*tokens && !lexer_is(s, *tokens))
        tokens++;
    return *tokens != NULL;
}

bool lexer_begins(const Lexer *s, const char *text) {
    return s->limit - s->begin >= strlen(text) && memcmp(s->text + s->begin, text, strlen(text)) == 0;
}
