/* PTX text as tokens, one at a time. An error leaves by a long jump, so all that a parser makes is in an arena. */
#ifndef INTERPOSER_PTX_SYNTAX_LEXER_H
#define INTERPOSER_PTX_SYNTAX_LEXER_H

#include "interposer/ptx/arena.h"
#include "interposer/ptx/ptx.h"

#include <setjmp.h>

/* "ld.global.f32" is a word and two dotted words. */
typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_DOTTED, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } TokenKind;

typedef struct {
    jmp_buf jump;
    PtxError *error;
} Escape;

/* A place in a text, to come back to. */
typedef struct {
    const char *at;
    uint32_t line;
} Position;

typedef struct {
    TokenKind kind;
    Text text;
    uint32_t line;
    Escape *escape;
} Lexer;

static inline bool text_is(Text text, const char *word) {
    size_t i = 0;
    while (i < text.length && text.start[i] == word[i])
        i++;
    return i == text.length && !word[i];
}

bool text_starts_with(Text text, const char *prefix);

Lexer lexer_at(Position position, Escape *escape);
Position lexer_position(const Lexer *lexer);
/* Gives the current token, and moves on. */
Text lexer_take(Lexer *lexer);
bool lexer_accept(Lexer *lexer, const char *token);
void lexer_expect(Lexer *lexer, const char *token);
Text lexer_word(Lexer *lexer);
/* From an opening brace to just after its match. */
void lexer_skip_braces(Lexer *lexer);
/* To just after the next semicolon. */
void lexer_skip_statement(Lexer *lexer);

static inline bool lexer_is(const Lexer *lexer, const char *token) {
    return text_is(lexer->text, token);
}

_Noreturn void lexer_fail(const Lexer *lexer, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void lexer_fail_expecting(const Lexer *lexer, const char *what);

typedef enum { NUMBER_INTEGER, NUMBER_SINGLE, NUMBER_DOUBLE } NumberKind;

typedef struct {
    NumberKind kind;
    uint64_t bits;
} Number;

/* A literal, or an expression of integers. */
Number lexer_number(Lexer *lexer);
/* A literal from 0 to `most`. */
uint64_t lexer_count(Lexer *lexer, uint64_t most);

#endif
