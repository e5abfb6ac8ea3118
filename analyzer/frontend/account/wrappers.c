/* Which of the macros and functions that a unit wraps statuses in may be wrapped around another call. What a macro does
 * in this configuration shows in the IR; only its text can tell that it does the same in all others. */
#include "analyzer/frontend/account/account.h"
#include "rules/api.h"

enum { MAX_NESTING = 8, MAX_PARAMETERS = 8 };

typedef struct {
    GHashTable *definitions;
    GHashTable *functions; /* the set of the unqualified names of those that the unit calls */
} Names;

typedef struct {
    const char *parameters[MAX_PARAMETERS];
    int count;
    Lexer body;
} Macro;

static bool read_macro(const Definition *definition, Macro *macro) {
    Lexer s = lexer_next(definition->name);
    *macro = (Macro){.body = s};
    if (definition->is_removal || s.begin != definition->name.end || !lexer_accept(&s, "("))
        return false;
    for (; s.kind != TOKEN_END && !lexer_is(&s, ")") && macro->count < MAX_PARAMETERS; lexer_advance(&s))
        if (s.kind == TOKEN_WORD || lexer_begins(&s, "..."))
            macro->parameters[macro->count++] = s.kind == TOKEN_WORD ? lexer_word(&s) : "__VA_ARGS__";
    macro->body = lexer_next(s);
    return lexer_is(&s, ")");
}

static bool have_same_tokens(Lexer a, Lexer b) {
    for (; a.kind != TOKEN_END && lexer_is(&b, lexer_word(&a)); lexer_advance(&a))
        lexer_advance(&b);
    return a.kind == TOKEN_END && b.kind == TOKEN_END;
}

/* As in `#define CHECK(x) (x)`, for builds that do not check. */
static bool only_passes_on(const Definition *definition) {
    Macro macro;
    if (!read_macro(definition, &macro) || macro.count != 1)
        return false;
    while (LEXER_IS_ANY(&macro.body, "(", ")", "void", "do", "{", "}", "while", "0", ";", macro.parameters[0]))
        lexer_advance(&macro.body);
    return macro.body.kind == TOKEN_END;
}

/* A header that only some configurations include may have a rival that was not read. */
static bool is_same_everywhere(const GArray *definitions) {
    const Definition *model = NULL;
    for (guint i = 0; i < definitions->len; i++) {
        const Definition *definition = &g_array_index(definitions, Definition, i);
        if (definition->is_removal || !definition->file->is_included_always)
            return false;
        if (only_passes_on(definition))
            continue;
        if (model && !have_same_tokens(model->name, definition->name))
            return false;
        model = definition;
    }
    return true;
}

static bool evaluates_first_and_once(const Names *names, const char *callee, int position, int depth);

/* Whether the parameter at `use` is evaluated whatever else the body does: only plain declarations, casts and the
 * openings of calls and of one `if` may come before it. */
static bool is_reached(const Names *names, Lexer s, const Lexer *use, int depth) {
    for (const char *word = NULL; s.begin < use->begin; lexer_advance(&s)) {
        if (LEXER_IS_ANY(&s, "?", "&", "|", "}", "else", "while", "for", "switch", "return", "throw", "["))
            return false;
        if (word && lexer_is(&s, "(")) {
            int position = 0;
            Lexer argument = lexer_next(s);
            for (Lexer next = argument; lexer_skip_group(&next), !lexer_is(&argument, ")") && next.begin <= use->begin;
                 argument = next)
                position += lexer_is(&argument, ",");
            if (lexer_is(&argument, ")") ||
                (!g_str_equal(word, "if") && !evaluates_first_and_once(names, word, position, depth + 1)))
                return false;
        }
        word = s.kind == TOKEN_WORD ? lexer_word(&s) : NULL;
    }
    return true;
}

/* A body of several statements would declare its variables in its user's block. */
static bool is_one_statement(Lexer s) {
    if (lexer_is(&s, "if"))
        return true;
    while (s.kind != TOKEN_END && !LEXER_IS_ANY(&s, ";", "="))
        lexer_skip_group(&s);
    return !lexer_is(&s, "=") && lexer_next(s).kind == TOKEN_END;
}

static bool uses_once(const Names *names, const Definition *definition, int position, int depth) {
    Macro macro;
    if (!read_macro(definition, &macro) || position >= macro.count)
        return false;
    Lexer use = {.kind = TOKEN_END};
    for (Lexer s = macro.body; s.kind != TOKEN_END; lexer_advance(&s)) {
        if (lexer_accept(&s, "#") || !lexer_is(&s, macro.parameters[position]))
            continue;
        if (use.kind != TOKEN_END)
            return false;
        use = s;
    }
    return use.kind != TOKEN_END && is_one_statement(macro.body) && is_reached(names, macro.body, &use, depth);
}

/* A name that is neither the user's macro nor a function is a library's macro, such as assert, or sizeof. */
static bool evaluates_first_and_once(const Names *names, const char *callee, int position, int depth) {
    const GArray *definitions = g_hash_table_lookup(names->definitions, callee);
    if (!definitions)
        return g_hash_table_contains(names->functions, callee);
    for (guint i = 0; i < definitions->len; i++)
        if (depth > MAX_NESTING || !uses_once(names, &g_array_index(definitions, Definition, i), position, depth))
            return false;
    return true;
}

/* Returns false if one of the macros on the way differs between configurations. */
static bool add_words(const Names *names, const char *name, GString *words, int depth) {
    const GArray *definitions = g_hash_table_lookup(names->definitions, name);
    if (!definitions)
        return true;
    if (depth > MAX_NESTING || !is_same_everywhere(definitions))
        return false;
    for (guint i = 0; i < definitions->len; i++) {
        Macro macro;
        read_macro(&g_array_index(definitions, Definition, i), &macro);
        for (Lexer s = macro.body; s.kind != TOKEN_END; lexer_advance(&s)) {
            bool is_parameter = false;
            for (int k = 0; k < macro.count; k++)
                is_parameter |= lexer_is(&s, macro.parameters[k]);
            if (s.kind != TOKEN_WORD || is_parameter || strstr(words->str, intern_format(" %s ", lexer_word(&s))))
                continue;
            g_string_append_printf(words, "%s ", lexer_word(&s));
            if (!add_words(names, lexer_word(&s), words, depth + 1))
                return false;
        }
    }
    return true;
}

static const char *unqualified(const char *name) {
    const char *last = strrchr(name, ':');
    return g_intern_string(last ? last + 1 : name);
}

static void add_candidates(const IrFunction *function, GHashTable *candidates) {
    if (!function->is_library && function->parameter_count && api_is_status_type(function->locals[0].type->name))
        g_hash_table_add(candidates, (void *)unqualified(function->name));
    FOR_EACH_INSTRUCTION (call, function)
        if (call->macro && call->type && api_is_status_type(call->type->name))
            g_hash_table_add(candidates, (void *)call->macro);
}

void wrappers_list(Translation *t, GHashTable *definitions) {
    IrUnit *unit = t->unit;
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) candidates = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < unit->function_count; i++) {
        g_hash_table_add(functions, (void *)unqualified(unit->functions[i]->name));
        add_candidates(unit->functions[i], candidates);
    }
    Names names = {definitions, functions};
    IrNames sorted = ir_names(unit, candidates);
    unit->wrappers = ir_allocate(unit, sorted.count, sizeof(IrWrapper));
    for (uint32_t i = 0; i < sorted.count; i++) {
        g_autoptr(GString) words = g_string_new(" ");
        if (evaluates_first_and_once(&names, sorted.all[i], 0, 0) && add_words(&names, sorted.all[i], words, 0))
            unit->wrappers[unit->wrapper_count++] = (IrWrapper){sorted.all[i], g_intern_string(words->str)};
    }
}
