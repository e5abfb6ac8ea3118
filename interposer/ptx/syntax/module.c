/* The top level of a text. A function's body is only skipped here. */
#include "interposer/ptx/syntax/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Symbol *module_lookup(const Unit *unit, Text name) {
    Symbol *own = table_get(&unit->module->symbols, unit->number, name);
    Symbol *shared = own && own->is_external ? table_get(&unit->module->symbols, 0, name) : NULL;
    return shared && shared->is_function == own->is_function ? shared : own;
}

/* Of several definitions that others may see, as weak ones are, all units use the first. */
static Symbol *declare(Unit *unit, Text name, Symbol model, bool is_definition) {
    PtxModule *module = unit->module;
    Symbol *symbol = table_get(&module->symbols, unit->number, name);
    if (symbol && (!is_definition || symbol->definition.at))
        return symbol;
    if (!symbol) {
        symbol = NEW(&module->arena, Symbol, 1);
        table_set(&module->symbols, &module->arena, unit->number, name, symbol);
    }
    *symbol = model;
    symbol->unit = unit;
    symbol->variable.name = arena_text(&module->arena, name.start, name.length);
    const Symbol *first = table_get(&module->symbols, 0, name);
    if (is_definition && (!first || (model.is_external && !first->is_external)))
        table_set(&module->symbols, &module->arena, 0, name, symbol);
    if (symbol->is_function) {
        symbol->number = module->functions.count;
        PUSH(&module->arena, module->functions, symbol);
    }
    return symbol;
}

static void read_variables(Lexer *lexer, Unit *unit, bool is_external, bool is_elsewhere) {
    Symbol kind = declaration_read_kind(lexer);
    kind.is_external = is_external;
    do {
        Symbol model = kind;
        Text name = lexer_word(lexer);
        declaration_read_lengths(lexer, &model);
        Symbol *symbol = declare(unit, name, model, !is_elsewhere);
        if (!lexer_accept(lexer, "="))
            continue;
        if (symbol->is_function || symbol->definition.at)
            lexer_fail(lexer, "%.40s is defined twice", symbol->variable.name);
        symbol->definition = lexer_position(lexer);
        size_t bytes = declaration_read_value(lexer, symbol, NULL, NULL, NULL);
        symbol->variable.size = symbol->is_unsized ? bytes : symbol->variable.size;
        PUSH(&unit->module->arena, unit->module->initialized, symbol);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

static void skip_parentheses(Lexer *lexer) {
    if (!lexer_accept(lexer, "("))
        return;
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, ")"))
        lexer_take(lexer);
    lexer_expect(lexer, ")");
}

static void read_function(Lexer *lexer, Unit *unit, bool is_external) {
    Position start = lexer_position(lexer);
    Symbol model = {.is_function = true, .is_entry = text_is(lexer_take(lexer), ".entry")};
    skip_parentheses(lexer);
    Text name = lexer_word(lexer);
    skip_parentheses(lexer);
    while (lexer->kind != TOKEN_END && !lexer_is(lexer, "{") && !lexer_is(lexer, ";"))
        if (text_is(lexer_take(lexer), ".pragma"))
            lexer_skip_statement(lexer);
    if (!lexer_accept(lexer, ";")) {
        lexer_skip_braces(lexer);
        model.definition = start;
    }
    model.is_external = is_external;
    declare(unit, name, model, model.definition.at);
}

/* nvcc writes a byte outside ASCII as three octal digits. */
static char *unquote(Arena *arena, Text quoted) {
    char *text = arena_take(arena, quoted.length), *to = text;
    for (const char *at = quoted.start + 1; at < quoted.start + quoted.length - 1; at++) {
        bool is_escape = *at == '\\';
        at += is_escape;
        if (is_escape && strspn(at, "01234567") >= 3) {
            *to++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else {
            *to++ = *at;
        }
    }
    return text;
}

static void read_file(Lexer *lexer, Unit *unit) {
    Arena *arena = &unit->module->arena;
    uint64_t number = lexer_count(lexer, UINT32_MAX);
    if (lexer->kind != TOKEN_STRING)
        lexer_fail_expecting(lexer, "a path");
    while (lexer->kind == TOKEN_STRING)
        table_set(&unit->files, arena, number, NO_TEXT, unquote(arena, lexer_take(lexer)));
    while (lexer_accept(lexer, ","))
        lexer_number(lexer);
}

static void read_section(Lexer *lexer, Unit *unit) {
    if (text_is(lexer_take(lexer), ".debug_str"))
        unit->names = lexer->text.start;
    lexer_skip_braces(lexer);
}

static void read_alias(Lexer *lexer, const Unit *unit) {
    Text name = lexer_word(lexer);
    lexer_expect(lexer, ",");
    Symbol *function = module_lookup(unit, lexer_word(lexer));
    if (!function)
        lexer_fail(lexer, "an alias of something that is not declared");
    table_set(&unit->module->symbols, &unit->module->arena, unit->number, name, function);
    if (!table_get(&unit->module->symbols, 0, name))
        table_set(&unit->module->symbols, &unit->module->arena, 0, name, function);
    lexer_expect(lexer, ";");
}

static void read_header(Lexer *lexer, Unit *unit) {
    lexer_expect(lexer, ".version");
    lexer_number(lexer);
    lexer_expect(lexer, ".target");
    do {
        Text target = lexer_word(lexer);
        if (text_starts_with(target, "sm_"))
            unit->architecture = (int)least(strtoul(target.start + strlen("sm_"), NULL, 10), INT16_MAX);
    } while (lexer_accept(lexer, ","));
    if (!lexer_accept(lexer, ".address_size") || lexer_count(lexer, 64) != 64)
        lexer_fail(lexer, "only .address_size 64 is supported");
}

static void read_declaration(Lexer *lexer, Unit *unit) {
    bool is_elsewhere = lexer_accept(lexer, ".extern");
    bool is_external = is_elsewhere || lexer_accept(lexer, ".visible") || lexer_accept(lexer, ".weak") ||
                       lexer_accept(lexer, ".common");
    Space space = space_named(lexer->text);
    if (lexer_is(lexer, ".entry") || lexer_is(lexer, ".func"))
        read_function(lexer, unit, is_external);
    else if (space == SPACE_GLOBAL || space == SPACE_CONST || space == SPACE_SHARED)
        read_variables(lexer, unit, is_external, is_elsewhere);
    else
        lexer_fail_expecting(lexer, "a function or a variable");
}

static void read_unit(PtxModule *module, const char *text, uint32_t number, Escape *escape) {
    Unit *unit = arena_copy(&module->arena, &(Unit){.module = module, .number = number}, sizeof *unit);
    Lexer lexer = lexer_at((Position){text, 1}, escape);
    for (read_header(&lexer, unit); lexer.kind != TOKEN_END;) {
        if (lexer_accept(&lexer, ".file"))
            read_file(&lexer, unit);
        else if (lexer_accept(&lexer, ".section"))
            read_section(&lexer, unit);
        else if (lexer_accept(&lexer, ".alias"))
            read_alias(&lexer, unit);
        else if (lexer_accept(&lexer, ".pragma"))
            lexer_skip_statement(&lexer);
        else
            read_declaration(&lexer, unit);
    }
}

static bool read_units(PtxModule *module, const char *const *texts, size_t count, PtxError *error) {
    Escape escape = {.error = error};
    if (setjmp(escape.jump))
        return false;
    for (size_t i = 0; i < count; i++)
        read_unit(module, texts[i], (uint32_t)i + 1, &escape);
    return true;
}

PtxModule *ptx_module_open(const char *const *texts, size_t count, PtxError *error) {
    PtxModule *module = heap_take(sizeof *module);
    if (read_units(module, texts, count, error))
        return module;
    ptx_module_close(module);
    return NULL;
}

void ptx_module_close(PtxModule *module) {
    if (module)
        arena_clear(&module->arena);
    heap_give(module);
}

PtxVariable *ptx_variable_find(PtxModule *module, const char *name) {
    Symbol *symbol = table_get(&module->symbols, 0, (Text){name, strlen(name)});
    return symbol && !symbol->is_function && symbol->space != SPACE_SHARED ? &symbol->variable : NULL;
}

/* The section spells each name as a label and then numbers, with ".b8" before some. */
static void read_inlined_name(const Unit *unit, Text label, char *name, size_t capacity) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%.*s:", (int)label.length, label.start);
    const char *at = unit->names ? strstr(unit->names, wanted) : NULL;
    size_t length = 0;
    for (at = at ? at + strlen(wanted) : ""; length + 1 < capacity; length++) {
        at += strspn(at, " \t\r\n,");
        at += strncmp(at, ".b8", strlen(".b8")) == 0 ? strlen(".b8") : 0;
        char *end;
        if ((name[length] = (char)strtoul(at, &end, 10)) <= ' ')
            break;
        at = end;
    }
    name[length] = '\0';
}

const char *module_inlined_name(const Unit *unit, Text label) {
    PtxModule *module = unit->module;
    char *name = table_get(&module->inlined_names, unit->number, label);
    if (!name) {
        name = arena_take(&module->arena, LONGEST_INLINED_NAME + 1);
        read_inlined_name(unit, label, name, LONGEST_INLINED_NAME + 1);
        table_set(&module->inlined_names, &module->arena, unit->number, label, name);
    }
    return name;
}
