#include "analyzer/frontend/ast/device_pass.h"

#include "analyzer/text/lexer.h"

#include <string.h>

/* Each is as long as what it replaces. */
static const char ARCH[] = "__CUDA_ARCH__", ALWAYS_DEFINED[] = "__CUDACC__   ", BOTH_SIDES[] = "$both_side";
const char DEVICE_PASS_FLAG[] = "-D$both_side=__host__ __device__";

typedef struct {
    Lexer first;
    Lexer end; /* the directive that closes it */
    bool has_macro;
    bool has_function;
} Branch;

/* Finds the name in a condition that asks only whether it is defined. */
static bool read_condition(const Lexer *directive, Lexer *name, bool *is_negated) {
    Lexer token = lexer_inside(directive);
    if (!LEXER_IS_ANY(&token, "if", "ifdef", "ifndef"))
        return false;
    *is_negated = lexer_is(&token, "ifndef");
    name->kind = TOKEN_END;
    for (lexer_advance(&token); token.kind != TOKEN_END; lexer_advance(&token)) {
        if (lexer_is(&token, ARCH))
            *name = token;
        else if (lexer_is(&token, "!"))
            *is_negated = !*is_negated;
        else if (!LEXER_IS_ANY(&token, "defined", "(", ")"))
            return false;
    }
    return name->kind != TOKEN_END;
}

/* The word __device__ in a #define, or else the end of the directive. */
static Lexer find_attribute(const Lexer *directive) {
    Lexer token = lexer_inside(directive);
    bool defines = lexer_is(&token, "define");
    while (token.kind != TOKEN_END && !(defines && lexer_is(&token, "__device__")))
        lexer_advance(&token);
    return token;
}

static Branch read_branch(Lexer opening) {
    Branch branch = {.first = lexer_next(opening)};
    int depth = 0;
    for (branch.end = branch.first; branch.end.kind != TOKEN_END; lexer_advance(&branch.end)) {
        branch.has_function |= lexer_is(&branch.end, "__device__");
        if (branch.end.kind != TOKEN_DIRECTIVE)
            continue;
        Lexer keyword = lexer_inside(&branch.end);
        if (depth == 0 && (lexer_begins(&keyword, "el") || lexer_is(&keyword, "endif")))
            break;
        depth += lexer_begins(&keyword, "if") - lexer_is(&keyword, "endif");
        branch.has_macro |= find_attribute(&branch.end).kind != TOKEN_END;
    }
    return branch;
}

static bool is_closed_by(const Branch *branch, const char *keyword) {
    Lexer word = branch->end.kind == TOKEN_DIRECTIVE ? lexer_inside(&branch->end) : branch->end;
    return lexer_is(&word, keyword);
}

static void open_to_both_sides(char *text, const Branch *branch) {
    for (Lexer token = branch->first; token.begin < branch->end.begin; lexer_advance(&token)) {
        Lexer attribute = token.kind == TOKEN_DIRECTIVE ? find_attribute(&token) : (Lexer){0};
        if (attribute.kind != TOKEN_END)
            memcpy(text + attribute.begin, BOTH_SIDES, sizeof BOTH_SIDES - 1);
    }
}

static bool mend_condition(char *text, const Lexer *directive) {
    Lexer name;
    bool is_negated;
    if (!read_condition(directive, &name, &is_negated))
        return false;
    Branch branch = read_branch(*directive);
    if (is_negated && !is_closed_by(&branch, "else"))
        return false;
    if (is_negated)
        branch = read_branch(branch.end);
    bool is_alone = !is_negated && is_closed_by(&branch, "endif");
    if (branch.end.kind == TOKEN_END || (branch.has_function ? !is_alone : !branch.has_macro))
        return false;
    open_to_both_sides(text, &branch);
    memcpy(text + name.begin, ALWAYS_DEFINED, sizeof ALWAYS_DEFINED - 1);
    return true;
}

bool device_pass_mend(char *text, size_t size) {
    bool has_changed = false;
    if (!memmem(text, size, ARCH, strlen(ARCH)))
        return false;
    for (Lexer token = lexer_start(text, 0, size); token.kind != TOKEN_END; lexer_advance(&token))
        has_changed |= token.kind == TOKEN_DIRECTIVE && mend_condition(text, &token);
    return has_changed;
}
