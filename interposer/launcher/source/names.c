#include "interposer/launcher/source/names.h"

#include "interposer/common/demangle.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_TEMPLATE_ARGUMENTS = 40 };

/* The length of "operator<<", "operator()" or "operator delete" at `text`; otherwise 0. */
static size_t operator_length(const char *text) {
    static const char keyword[] = "operator";
    const char *symbol = text + strlen(keyword);
    if (!g_str_has_prefix(text, keyword) || g_ascii_isalnum(*symbol) || *symbol == '_')
        return 0;
    if (g_str_has_prefix(symbol, "()"))
        return strlen(keyword) + 2;
    return strlen(keyword) + (*symbol == ' ' ? strcspn(symbol, "(") : strspn(symbol, "<>=!+-*/%&|^~[],"));
}

/* A word is passed whole, so that the end of "my_operator" is not taken for the keyword. */
static size_t token_length(const char *text) {
    size_t length = operator_length(text);
    length = length ? length : strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return length ? length : 1;
}

/* The length of the bracketed text, or else of the token, at `text`. */
static size_t group_length(const char *text) {
    size_t length = 0;
    int depth = 0;
    do {
        depth += strchr("<({[", text[length]) ? 1 : strchr(">)}]", text[length]) ? -1 : 0;
        length += token_length(text + length);
    } while (depth > 0 && text[length]);
    return length;
}

static bool is_qualifier(const char *text) {
    return g_regex_match_simple("^ (const|volatile|&&?)( |::|$)", text, G_REGEX_RAW, 0);
}

/* Outside brackets, a space ends the result type and parentheses hold parameters. */
static char *shorten(const char *text) {
    GString *name = g_string_new(NULL);
    for (size_t length; *text; text += length) {
        length = operator_length(text);
        if (length) {
            g_string_append_len(name, text, (gssize)length);
            length += text[length] == ' ';
        } else if (is_qualifier(text)) {
            length = 1 + strcspn(text + 1, " :");
        } else if (g_str_has_prefix(text, " [")) {
            length = 1 + group_length(text + 1);
        } else if (*text == ' ') {
            length = 1;
            g_string_truncate(name, 0);
        } else {
            length = group_length(text);
            if (*text == '<' && length > LONGEST_TEMPLATE_ARGUMENTS)
                g_string_append(name, "<...>");
            else if (*text != '[' && (*text != '(' || g_str_has_prefix(text, "(anonymous namespace)")))
                g_string_append_len(name, text, (gssize)length);
        }
    }
    return g_string_free(name, false);
}

char *name_for_reading(const char *symbol) {
    if (!symbol)
        return NULL;
    if (!g_str_has_prefix(symbol, "_Z"))
        return strchr(symbol, '<') ? shorten(symbol) : g_strndup(symbol, strcspn(symbol, ".@"));
    g_autofree char *mangled = g_strndup(symbol, strcspn(symbol, ".@"));
    int status;
    g_autofree char *demangled = __cxa_demangle(mangled, NULL, NULL, &status);
    return demangled ? shorten(demangled) : g_steal_pointer(&mangled);
}

char *name_unqualified(const char *name) {
    const char *start = name;
    for (const char *at = name; *at; at += group_length(at))
        if (*at == ':')
            start = at + 1;
    return g_strndup(start, strcspn(start, "<"));
}
