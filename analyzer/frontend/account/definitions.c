#include "analyzer/frontend/account/account.h"

static bool is_default(SourceFile *file, const Lexer *directive, const Lexer *name) {
    int index = branch_around(source_branches(file), directive->begin);
    const Branch *branch = index == NO_BRANCH ? NULL : BRANCH_AT(file->branches, index);
    Lexer word = branch && branch->is_default ? branch->keyword : lexer_start("", 0, 0);
    while (word.kind != TOKEN_END && !lexer_is(&word, lexer_word(name)))
        lexer_advance(&word);
    return word.kind != TOKEN_END;
}

static void add_definitions(SourceFile *file, GHashTable *definitions) {
    for (Lexer s = lexer_start(file->text, 0, file->size); s.kind != TOKEN_END; lexer_advance(&s)) {
        Lexer keyword = s.kind == TOKEN_DIRECTIVE ? lexer_inside(&s) : s;
        if (s.kind != TOKEN_DIRECTIVE || !LEXER_IS_ANY(&keyword, "define", "undef"))
            continue;
        Lexer name = lexer_next(keyword);
        Definition definition = {file, name, lexer_is(&keyword, "undef"), is_default(file, &s, &name)};
        GArray *all = g_hash_table_lookup(definitions, lexer_word(&name));
        if (!all)
            g_hash_table_insert(definitions, (void *)lexer_word(&name),
                                all = g_array_new(false, false, sizeof definition));
        g_array_append_val(all, definition);
    }
}

GHashTable *definitions_find(const GPtrArray *files) {
    GHashTable *definitions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < files->len; i++)
        add_definitions(files->pdata[i], definitions);
    return definitions;
}
