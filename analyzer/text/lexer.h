/* Tokens of raw source text, with no preprocessing: for choosing files, and for what libclang's tree does not say.
 * Punctuation comes one character at a time. */
#ifndef ANALYZER_TEXT_LEXER_H
#define ANALYZER_TEXT_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_LITERAL, TOKEN_PUNCTUATION, TOKEN_DIRECTIVE } TokenKind;

/* Stands on one token. A preprocessor directive is a single token. */
typedef struct {
    const char *text;
    uint32_t limit;
    TokenKind kind;
    uint32_t begin;
    uint32_t end;
} Lexer;

Lexer lexer_start(const char *text, uint32_t begin, uint32_t limit);
void lexer_advance(Lexer *lexer);
bool lexer_is(const Lexer *lexer, const char *token);
/* Steps over the token if it is the one given. */
bool lexer_accept(Lexer *lexer, const char *token);
/* Steps over one token, or over all that an opening parenthesis, bracket or brace encloses. */
void lexer_skip_group(Lexer *lexer);
/* The token, interned. */
const char *lexer_word(const Lexer *lexer);

/* The tokens of a directive, after its #. */
Lexer lexer_inside(const Lexer *directive);
Lexer lexer_next(Lexer lexer);
bool lexer_is_any(const Lexer *lexer, const char *const *tokens);
#define LEXER_IS_ANY(lexer, ...) lexer_is_any(lexer, (const char *const[]){__VA_ARGS__, NULL})
/* Whether the text from this token on starts so. */
bool lexer_begins(const Lexer *lexer, const char *text);

#endif
