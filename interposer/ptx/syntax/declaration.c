/* Variables, parameters and registers are declared alike: ".global .align 4 .v2 .f32 name[3][2] = {…}". */
#include "interposer/ptx/syntax/module.h"

#include <string.h>

#define LARGEST_VARIABLE (UINT64_C(1) << 40)
enum { LARGEST_ALIGNMENT = 1 << 16 };

static void read_attributes(Lexer *lexer, Symbol *symbol) {
    lexer_expect(lexer, "(");
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, ")"))
        symbol->variable.is_managed |= text_is(lexer_take(lexer), ".managed");
    lexer_expect(lexer, ")");
}

Symbol declaration_read_kind(Lexer *lexer) {
    Symbol symbol = {.space = space_named(lexer_take(lexer))};
    size_t elements = 1;
    for (bool is_of_pointee = false; lexer->kind == TOKEN_DOTTED;) {
        Text word = lexer->text;
        if (lexer_accept(lexer, ".align")) {
            uint32_t alignment = (uint32_t)lexer_count(lexer, LARGEST_ALIGNMENT);
            symbol.alignment = is_of_pointee ? symbol.alignment : alignment;
        } else if (lexer_accept(lexer, ".attribute")) {
            read_attributes(lexer, &symbol);
        } else if (lexer_accept(lexer, ".v2") || lexer_accept(lexer, ".v4")) {
            elements = (size_t)(word.start[2] - '0');
        } else if (lexer_accept(lexer, ".ptr") || (is_of_pointee && space_named(word) && lexer_take(lexer).start)) {
            is_of_pointee = true;
        } else if (lexer_accept(lexer, ".texref") || lexer_accept(lexer, ".surfref") ||
                   lexer_accept(lexer, ".samplerref")) {
            symbol.type = TYPE_B64;
        } else if ((symbol.type = type_named(word))) {
            lexer_take(lexer);
        } else {
            break;
        }
    }
    if (!symbol.type)
        lexer_fail_expecting(lexer, "a type");
    symbol.variable.size = elements * type_bytes(symbol.type);
    symbol.alignment = (uint32_t)greatest(symbol.alignment, symbol.variable.size);
    return symbol;
}

void declaration_read_lengths(Lexer *lexer, Symbol *symbol) {
    while (lexer_accept(lexer, "[")) {
        if (lexer_is(lexer, "]"))
            symbol->is_unsized = true;
        else
            symbol->variable.size *= lexer_count(lexer, LARGEST_VARIABLE / greatest(symbol->variable.size, 1));
        lexer_expect(lexer, "]");
    }
}

uint64_t number_as(Number number, Type type) {
    union {
        uint64_t bits;
        float single;
        double real;
    } given = {number.bits}, wanted = {0};
    if (type == TYPE_PRED)
        return number.bits != 0;
    if (type == TYPE_F32 && number.kind != NUMBER_SINGLE)
        wanted.single = number.kind == NUMBER_DOUBLE ? (float)given.real : (float)(int64_t)number.bits;
    else if (type == TYPE_F64 && number.kind != NUMBER_DOUBLE)
        wanted.real = number.kind == NUMBER_SINGLE ? given.single : (double)(int64_t)number.bits;
    else
        return number.bits;
    return wanted.bits;
}

typedef struct {
    Lexer *lexer;
    const Unit *unit;
    PtxLocator *locate; /* NULL while only the form is read */
    void *host;
} Reader;

/* "name", "generic(name)", and either with an offset. */
static uint64_t read_address(const Reader *reader) {
    Lexer *lexer = reader->lexer;
    Text name = lexer_word(lexer);
    if (text_is(name, "generic") && lexer_accept(lexer, "(")) {
        name = lexer_word(lexer);
        lexer_expect(lexer, ")");
    }
    uint64_t offset = lexer_is(lexer, "+") || lexer_is(lexer, "-") ? lexer_number(lexer).bits : 0;
    Symbol *symbol = module_lookup(reader->unit, name);
    if (symbol && symbol->is_function) {
        symbol->is_address_taken = true;
        return function_address(symbol);
    }
    bool has_address = symbol && reader->locate && symbol->space != SPACE_SHARED;
    return has_address ? reader->locate(reader->host, &symbol->variable) + offset : 0;
}

/* A packed struct spells an address byte by byte, as in "0xFF00(generic(name))". */
static uint64_t read_element(const Reader *reader, Type type) {
    Lexer *lexer = reader->lexer;
    if (lexer->kind == TOKEN_WORD)
        return read_address(reader);
    Number number = lexer_number(lexer);
    if (!number.bits || !lexer_accept(lexer, "("))
        return number_as(number, type);
    uint64_t whole = lexer->kind == TOKEN_WORD ? read_address(reader) : lexer_number(lexer).bits;
    lexer_expect(lexer, ")");
    return (whole & number.bits) >> __builtin_ctzll(number.bits);
}

size_t declaration_read_value(Lexer *lexer, const Symbol *symbol, char *bytes, PtxLocator *locate, void *host) {
    Reader reader = {lexer, symbol->unit, locate, host};
    size_t step = type_bytes(symbol->type), used = 0, depth = 0;
    do {
        while (lexer_accept(lexer, "{"))
            depth++;
        uint64_t element = read_element(&reader, symbol->type);
        if (!symbol->is_unsized && used + step > symbol->variable.size)
            lexer_fail(lexer, "%.40s has more values than room", symbol->variable.name);
        if (bytes)
            memcpy(bytes + used, &element, least(step, sizeof element));
        used += step;
        while (depth && lexer_accept(lexer, "}"))
            depth--;
    } while (depth && lexer_accept(lexer, ","));
    if (depth)
        lexer_fail_expecting(lexer, "'}'");
    return used;
}

void ptx_variable_initialize(const PtxVariable *variable, char *bytes, PtxLocator *locate, void *host) {
    const Symbol *symbol = (const Symbol *)variable;
    Escape escape = {.error = &(PtxError){""}};
    if (!symbol->definition.at)
        return;
    if (setjmp(escape.jump)) /* cannot be: it was read when the module was opened */
        return;
    Lexer lexer = lexer_at(symbol->definition, &escape);
    declaration_read_value(&lexer, symbol, bytes, locate, host);
}
