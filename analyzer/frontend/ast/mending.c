#include "analyzer/frontend/ast/mending.h"

#include "analyzer/frontend/ast/cursor.h"
#include "analyzer/text/lexer.h"

#include <string.h>

/* Takes the place of a leading underscore. */
enum { PRIVATE_MARK = '$' };
static const char TOOLKIT_FOLDER[] = "/include/";

const char *mending_private_definition(const char *definition) {
    return intern_format("-D%c%s", PRIVATE_MARK, definition + 1);
}

const char *mending_original_name(const char *name) {
    return name[0] == PRIVATE_MARK ? intern_format("_%s", name + 1) : name;
}

static bool is_defined(const Lexer *word, const char *const *definitions) {
    size_t length = word->end - word->begin;
    for (; *definitions; definitions++)
        if (strcspn(*definitions, "=") == length && memcmp(*definitions, word->text + word->begin, length) == 0)
            return true;
    return false;
}

/* `path` is the quoted operand of an #include. */
static bool mend_toolkit_path(char *text, const Lexer *path) {
    g_autofree char *name = g_strndup(text + path->begin + 1, path->end - path->begin - 2);
    const char *tail = g_strrstr(name, TOOLKIT_FOLDER);
    if (name[0] != '/' || !tail || !strstr(name, "cuda") || g_file_test(name, G_FILE_TEST_EXISTS))
        return false;
    size_t dropped = tail - name + strlen(TOOLKIT_FOLDER);
    memset(text + path->begin, ' ', dropped);
    text[path->begin + dropped] = '"';
    return true;
}

static bool mend_tokens(char *text, Lexer s, const char *const *definitions) {
    bool has_changed = false;
    for (; s.kind != TOKEN_END; lexer_advance(&s)) {
        if (s.kind == TOKEN_DIRECTIVE) {
            has_changed |= mend_tokens(text, lexer_inside(&s), definitions);
        } else if (lexer_is(&s, "include")) {
            Lexer path = lexer_next(s);
            has_changed |= lexer_begins(&path, "\"/") && path.end - path.begin > 2 && mend_toolkit_path(text, &path);
        } else if (lexer_is(&s, "pragma")) {
            Lexer kind = lexer_next(lexer_next(s));
            has_changed |= lexer_is(&kind, "system_header");
            if (lexer_is(&kind, "system_header"))
                memset(text + s.begin, ' ', kind.end - s.begin);
        } else if (s.kind == TOKEN_WORD && is_defined(&s, definitions)) {
            text[s.begin] = PRIVATE_MARK;
            has_changed = true;
        }
    }
    return has_changed;
}

bool mending_apply(char *text, size_t size, const char *const *definitions) {
    bool may_change = memmem(text, size, "system_header", strlen("system_header")) ||
                      memmem(text, size, TOOLKIT_FOLDER, strlen(TOOLKIT_FOLDER));
    for (const char *const *definition = definitions; *definition && !may_change; definition++)
        may_change = memmem(text, size, *definition, strcspn(*definition, "="));
    return may_change && mend_tokens(text, lexer_start(text, 0, size), definitions);
}
