#include "analyzer/text/branches.h"

static bool defines_what_it_lacks(Lexer condition, const Lexer *directive) {
    bool asks_if_absent =
        lexer_accept(&condition, "ifndef") ||
        (lexer_accept(&condition, "if") && lexer_accept(&condition, "!") && lexer_accept(&condition, "defined"));
    lexer_accept(&condition, "(");
    Lexer next = lexer_next(*directive);
    if (!asks_if_absent || next.kind != TOKEN_DIRECTIVE)
        return false;
    Lexer definition = lexer_inside(&next);
    return lexer_accept(&definition, "define") && lexer_is(&definition, lexer_word(&condition));
}

GArray *branches_find(const char *text, uint32_t size) {
    GArray *branches = g_array_new(false, false, sizeof(Branch));
    int open = NO_BRANCH;
    for (Lexer token = lexer_start(text, 0, size); token.kind != TOKEN_END; lexer_advance(&token)) {
        if (token.kind != TOKEN_DIRECTIVE)
            continue;
        Branch branch = {lexer_inside(&token), token.begin, size, open, NO_BRANCH, false};
        bool continues = open != NO_BRANCH && lexer_begins(&branch.keyword, "el");
        if (continues || (open != NO_BRANCH && lexer_is(&branch.keyword, "endif"))) {
            BRANCH_AT(branches, open)->end = token.begin;
            BRANCH_AT(branches, open)->is_default &= !continues;
            branch.previous = open;
            open = branch.parent = BRANCH_AT(branches, open)->parent;
        }
        if (continues || lexer_begins(&branch.keyword, "if")) {
            branch.is_default = defines_what_it_lacks(branch.keyword, &token);
            open = (int)branches->len;
            g_array_append_val(branches, branch);
        }
    }
    return branches;
}

int branch_around(const GArray *branches, uint32_t offset) {
    int after = 0;
    for (int high = (int)branches->len; after < high;) {
        int middle = (after + high) / 2;
        if (BRANCH_AT(branches, middle)->begin < offset)
            after = middle + 1;
        else
            high = middle;
    }
    int index = after - 1;
    while (index != NO_BRANCH && BRANCH_AT(branches, index)->end <= offset)
        index = BRANCH_AT(branches, index)->parent;
    return index;
}

bool branches_imply(const GArray *branches, uint32_t given, uint32_t offset) {
    int index = branch_around(branches, offset);
    while (index != NO_BRANCH && BRANCH_AT(branches, index)->is_default)
        index = BRANCH_AT(branches, index)->parent;
    return index == NO_BRANCH || (BRANCH_AT(branches, index)->begin < given && given < BRANCH_AT(branches, index)->end);
}
