#include "report/nolint.h"

/* Spelled in two parts, so that clang-tidy does not read this file's strings as directives. */
#define MARKER                                                                                                         \
    "NO"                                                                                                               \
    "LINT"

struct Nolint {
    GHashTable *files; /* SourceFile -> what read_directives found */
};

static RuleSet listed_rules(const char *list) {
    const char *close = strchr(list, ')');
    if (!close)
        return 0;
    g_autofree char *inside = g_strndup(list, (gsize)(close - list));
    g_auto(GStrv) names = g_strsplit_set(inside, ", \t", -1);
    RuleSet rules = 0;
    for (char **name = names; *name; name++)
        rules |= rule_set_matching(*name);
    return rules;
}

static RuleSet rules_of_directive(const SourceFile *file, int number, const char *directive) {
    SourceLine line = source_line(file, number);
    if (!line.text || !memmem(line.text, line.length, directive, strlen(directive)))
        return 0;
    size_t start = source_comment_start(file, line);
    g_autofree char *comment = g_strndup(line.text + start, line.length - start);
    RuleSet rules = 0;
    for (const char *at = comment; (at = strstr(at, directive));) {
        bool begins_word = at == comment || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
        at += strlen(directive);
        if (begins_word && !g_ascii_isalnum(*at) && *at != '_')
            rules |= *at == '(' ? listed_rules(at + 1) : RULE_SET_ALL;
    }
    return rules;
}

/* The rules silenced on each line, from 1; NULL for a file without directives. A region that is never closed silences
 * nothing: a slip must not switch off the rest of a file. */
static RuleSet *read_directives(const SourceFile *file) {
    if (!memmem(file->bytes, file->size, MARKER, strlen(MARKER)))
        return NULL;
    int count = source_line_count(file);
    RuleSet *silenced = g_new0(RuleSet, count + 1), open = 0, closed_later = 0;
    for (int line = 1; line <= count; line++) {
        silenced[line] = open;
        open = (open | rules_of_directive(file, line, MARKER "BEGIN")) & ~rules_of_directive(file, line, MARKER "END");
    }
    for (int line = count; line >= 1; line--) {
        closed_later |= rules_of_directive(file, line, MARKER "END");
        silenced[line] = (silenced[line] & closed_later) | rules_of_directive(file, line, MARKER) |
                         rules_of_directive(file, line - 1, MARKER "NEXTLINE");
    }
    return silenced;
}

Nolint *nolint_new(void) {
    return g_memdup2(&(Nolint){g_hash_table_new_full(NULL, NULL, NULL, g_free)}, sizeof(Nolint));
}

void nolint_free(Nolint *nolint) {
    g_hash_table_unref(nolint->files);
    g_free(nolint);
}

RuleSet nolint_rules(Nolint *nolint, const SourceFile *file, int line) {
    if (line < 1 || line > source_line_count(file))
        return 0;
    void *silenced;
    if (!g_hash_table_lookup_extended(nolint->files, file, NULL, &silenced))
        g_hash_table_insert(nolint->files, (void *)file, silenced = read_directives(file));
    return silenced ? ((const RuleSet *)silenced)[line] : 0;
}
