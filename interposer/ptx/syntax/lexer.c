#include "interposer/ptx/syntax/lexer.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40, DEEPEST_EXPRESSION = 64 };

bool text_starts_with(Text text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

void lexer_fail(const Lexer *lexer, const char *format, ...) {
    char *text = lexer->escape->error->text;
    size_t capacity = sizeof lexer->escape->error->text;
    size_t used = (size_t)snprintf(text, capacity, "line %u of the PTX: ", lexer->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
    longjmp(lexer->escape->jump, 1);
}

void lexer_fail_expecting(const Lexer *lexer, const char *what) {
    if (lexer->kind == TOKEN_END)
        lexer_fail(lexer, "expected %s, but the text ends", what);
    lexer_fail(lexer, "expected %s, not '%.*s'", what, (int)least(lexer->text.length, QUOTED_BYTES), lexer->text.start);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

static const char *after_comment(Lexer *lexer, const char *at) {
    if (at[1] == '/')
        return at + strcspn(at, "\n");
    for (at += 2; at[0] != '*' || at[1] != '/'; at++) {
        if (!*at)
            lexer_fail(lexer, "a comment is not closed");
        lexer->line += *at == '\n';
    }
    return at + 2;
}

static bool is_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static const char *after_space(Lexer *lexer, const char *at) {
    for (;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
            lexer->line += *at++ == '\n';
        else if (is_comment(at))
            at = after_comment(lexer, at);
        else
            return at;
    }
}

static const char *after_word(const char *at) {
    for (at++; is_letter(*at) || is_digit(*at) || (at[0] == ':' && at[1] == ':');)
        at += *at == ':' ? 2 : 1;
    return at;
}

static bool has_radix_letter(const char *number) {
    return number[0] == '0' && number[1] && strchr("xXfFdDbB", number[1]);
}

static const char *after_number(const char *at) {
    bool is_decimal = !has_radix_letter(at);
    while (is_letter(*at) || is_digit(*at) ||
           (is_decimal && (*at == '.' || ((*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e'))))
        at++;
    return at;
}

static const char *after_string(const Lexer *lexer, const char *at) {
    for (at++; *at != '"'; at += *at == '\\' && at[1] ? 2 : 1)
        if (!*at || *at == '\n')
            lexer_fail(lexer, "a string is not closed");
    return at + 1;
}

static void scan(Lexer *lexer, const char *from) {
    const char *at = after_space(lexer, from), *end = at + (*at != '\0');
    lexer->kind = !*at ? TOKEN_END : TOKEN_MARK;
    if (is_letter(*at) || (*at == '%' && (is_letter(at[1]) || is_digit(at[1]))))
        lexer->kind = TOKEN_WORD, end = after_word(at);
    else if (*at == '.')
        lexer->kind = TOKEN_DOTTED, end = after_word(at);
    else if (is_digit(*at))
        lexer->kind = TOKEN_NUMBER, end = after_number(at);
    else if (*at == '"')
        lexer->kind = TOKEN_STRING, end = after_string(lexer, at);
    else if ((*at == '<' || *at == '>') && at[1] == *at)
        end++;
    else if (*at && (*at < ' ' || *at > '~'))
        lexer_fail(lexer, "a stray byte 0x%02x", (unsigned char)*at);
    lexer->text = (Text){at, (size_t)(end - at)};
}

Lexer lexer_at(Position position, Escape *escape) {
    Lexer lexer = {.line = position.line, .escape = escape};
    scan(&lexer, position.at);
    return lexer;
}

Position lexer_position(const Lexer *lexer) {
    return (Position){lexer->text.start, lexer->line};
}

Text lexer_take(Lexer *lexer) {
    Text text = lexer->text;
    scan(lexer, text.start + text.length);
    return text;
}

bool lexer_accept(Lexer *lexer, const char *token) {
    bool is_there = lexer_is(lexer, token);
    if (is_there)
        lexer_take(lexer);
    return is_there;
}

void lexer_expect(Lexer *lexer, const char *token) {
    if (lexer_accept(lexer, token))
        return;
    char quoted[QUOTED_BYTES];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    lexer_fail_expecting(lexer, quoted);
}

Text lexer_word(Lexer *lexer) {
    if (lexer->kind != TOKEN_WORD)
        lexer_fail_expecting(lexer, "a name");
    return lexer_take(lexer);
}

/* Most of a large module is skipped this way, so it looks at bytes and not at tokens. */
void lexer_skip_braces(Lexer *lexer) {
    if (!lexer_is(lexer, "{"))
        lexer_fail_expecting(lexer, "'{'");
    const char *at = lexer->text.start + 1;
    uint32_t opened = lexer->line;
    for (size_t depth = 1; depth;) {
        at += strcspn(at, "{}\n/\"");
        if (!*at)
            lexer_fail(lexer, "the brace on line %u is not closed", opened);
        depth = depth + (*at == '{') - (*at == '}');
        lexer->line += *at == '\n';
        at = is_comment(at) ? after_comment(lexer, at) : *at == '"' ? after_string(lexer, at) : at + 1;
    }
    scan(lexer, at);
}

void lexer_skip_statement(Lexer *lexer) {
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, ";"))
        lexer_take(lexer);
    lexer_expect(lexer, ";");
}

/* Whatever the program has made its locale. */
static double read_decimal(const char *text, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}

static Number read_literal(Lexer *lexer) {
    if (lexer_accept(lexer, "WARP_SZ"))
        return (Number){NUMBER_INTEGER, 32};
    if (lexer->kind != TOKEN_NUMBER)
        lexer_fail_expecting(lexer, "a number");
    Text text = lexer->text;
    int radix = has_radix_letter(text.start) ? text.start[1] | 0x20 : 0;
    Number number = {radix == 'f' ? NUMBER_SINGLE : radix == 'd' ? NUMBER_DOUBLE : NUMBER_INTEGER, 0};
    char *end;
    number.bits = strtoull(text.start + (radix ? 2 : 0), &end, radix == 'b' ? 2 : radix ? 16 : 0);
    if (!radix && (*end == '.' || (*end | 0x20) == 'e')) {
        number.kind = NUMBER_DOUBLE;
        memcpy(&number.bits, &(double){read_decimal(text.start, &end)}, sizeof(double));
    }
    if (end + (*end == 'U') != text.start + text.length)
        lexer_fail_expecting(lexer, "a number");
    lexer_take(lexer);
    return number;
}

static Number read_expression(Lexer *lexer, int weakest, int depth);

static Number read_operand(Lexer *lexer, int depth) {
    if (depth > DEEPEST_EXPRESSION)
        lexer_fail(lexer, "an expression is nested too deeply");
    if (lexer_accept(lexer, "(")) {
        Number inner = read_expression(lexer, 1, depth + 1);
        lexer_expect(lexer, ")");
        return inner;
    }
    if (!lexer_is(lexer, "-") && !lexer_is(lexer, "~") && !lexer_is(lexer, "+"))
        return read_literal(lexer);
    char sign = *lexer_take(lexer).start;
    Number number = read_operand(lexer, depth + 1);
    if (sign == '-' && number.kind != NUMBER_INTEGER)
        number.bits ^= UINT64_C(1) << (number.kind == NUMBER_SINGLE ? 31 : 63);
    else if (sign != '+')
        number.bits = sign == '-' ? -number.bits : ~number.bits;
    return number;
}

/* 0 for what is no operator. */
static int strength_of(const Lexer *lexer) {
    static const char *const levels[] = {"|", "^", "&", "<>", "+-", "*/"};
    for (size_t i = 0; lexer->kind == TOKEN_MARK && i < COUNT_OF(levels); i++)
        if (strchr(levels[i], *lexer->text.start))
            return lexer_is(lexer, "<") || lexer_is(lexer, ">") ? 0 : (int)i + 1;
    return 0;
}

static uint64_t apply(const Lexer *lexer, char operation, uint64_t a, uint64_t b) {
    switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return (uint64_t)((int64_t)a >> (b & 63));
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default:
        if (!b)
            lexer_fail(lexer, "a division by zero");
        return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    }
}

static Number read_expression(Lexer *lexer, int weakest, int depth) {
    Number left = read_operand(lexer, depth);
    for (int strength; (strength = strength_of(lexer)) >= weakest;) {
        char operation = *lexer_take(lexer).start;
        Number right = read_expression(lexer, strength + 1, depth + 1);
        if (left.kind != NUMBER_INTEGER || right.kind != NUMBER_INTEGER)
            lexer_fail(lexer, "only integers may be combined in an expression");
        left.bits = apply(lexer, operation, left.bits, right.bits);
    }
    return left;
}

Number lexer_number(Lexer *lexer) {
    return read_expression(lexer, 1, 0);
}

uint64_t lexer_count(Lexer *lexer, uint64_t most) {
    Number number = read_literal(lexer);
    if (number.kind != NUMBER_INTEGER || number.bits > most)
        lexer_fail(lexer, "expected a whole number up to %llu", (unsigned long long)most);
    return number.bits;
}
