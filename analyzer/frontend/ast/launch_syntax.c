#include "analyzer/frontend/ast/launch_syntax.h"

#include "analyzer/frontend/ast/cursor.h"
#include "analyzer/text/lexer.h"

#include <string.h>

enum { CHEVRONS = 3 };
enum { OPENING = 1, CONFIGURATION, CLOSING };

static void close_up(char *text, const GMatchInfo *match, int group) {
    int begin, end;
    g_match_info_fetch_pos(match, group, &begin, &end);
    memset(text + begin, ' ', end - begin);
    memset(text + (group == OPENING ? begin : end - CHEVRONS), group == OPENING ? '<' : '>', CHEVRONS);
}

static void name_braces(char *mended, const GMatchInfo *match, GPtrArray *flags) {
    const char *text = g_match_info_get_string(match);
    int begin, end;
    g_match_info_fetch_pos(match, CONFIGURATION, &begin, &end);
    bool starts_argument = true;
    for (Lexer s = lexer_start(text, begin, end); s.kind != TOKEN_END; lexer_skip_group(&s)) {
        if (starts_argument && lexer_is(&s, "{")) {
            int length = 0;
            while (g_ascii_isalnum(text[s.end + length]) || text[s.end + length] == '_')
                length++;
            mended[s.begin] = DIM3_BRACE;
            g_ptr_array_add(flags, (void *)intern_format("-D%c%.*s=dim3{%.*s", DIM3_BRACE, length, text + s.end, length,
                                                         text + s.end));
        }
        starts_argument = lexer_is(&s, ",");
    }
}

char *launch_syntax_mended(const char *text, size_t size, GPtrArray *flags) {
    g_autoptr(GRegex) launch = g_regex_new(
        "(?<!operator)(?<!operator )(?<!<)(<[ \t]*<[ \t]*<)(?!<)([^;]{1,1000}?)(>[ \t]*>[ \t]*>)(?=[\\s\\\\]*\\()",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *mended = g_memdup2(text, size);
    for (g_regex_match_full(launch, text, (gssize)size, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        close_up(mended, match, OPENING);
        close_up(mended, match, CLOSING);
        name_braces(mended, match, flags);
    }
    return memcmp(mended, text, size) != 0 ? g_steal_pointer(&mended) : NULL;
}
