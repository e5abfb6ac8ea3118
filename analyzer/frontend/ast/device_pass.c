#include "analyzer/frontend/ast/device_pass.h"

#include "analyzer/text/branches.h"

#include <string.h>

/* Each is as long as what it replaces. */
static const char ARCH[] = "__CUDA_ARCH__", ALWAYS_DEFINED[] = "__CUDACC__   ", BOTH_SIDES[] = "$both_side";
const char DEVICE_PASS_FLAG[] = "-D$both_side=__host__ __device__";

/* Finds the name in a condition that asks only whether it is defined. */
static bool read_condition(Lexer token, Lexer *name, bool *is_negated) {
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

static Lexer first_token(const char *text, const Branch *branch) {
    return lexer_next(lexer_start(text, branch->begin, branch->end));
}

/* A branch with functions of its own may be the device's twin of another, so it must have no other beside it. */
static bool declares_for_device(const char *text, const Branch *branch, bool is_alone) {
    bool has_macro = false;
    for (Lexer token = first_token(text, branch); token.kind != TOKEN_END; lexer_advance(&token)) {
        if (lexer_is(&token, "__device__"))
            return is_alone;
        has_macro |= token.kind == TOKEN_DIRECTIVE && find_attribute(&token).kind != TOKEN_END;
    }
    return has_macro;
}

static void open_to_both_sides(char *text, const Branch *branch) {
    for (Lexer token = first_token(text, branch); token.kind != TOKEN_END; lexer_advance(&token)) {
        Lexer attribute = token.kind == TOKEN_DIRECTIVE ? find_attribute(&token) : (Lexer){0};
        if (attribute.kind != TOKEN_END)
            memcpy(text + attribute.begin, BOTH_SIDES, sizeof BOTH_SIDES - 1);
    }
}

static const Branch *next_in_group(const GArray *branches, int index) {
    int next = branch_around(branches, BRANCH_AT(branches, index)->end + 1);
    return next != NO_BRANCH && BRANCH_AT(branches, next)->previous == index ? BRANCH_AT(branches, next) : NULL;
}

static bool mend_condition(char *text, const GArray *branches, int index) {
    const Branch *branch = BRANCH_AT(branches, index), *next = next_in_group(branches, index);
    Lexer name;
    bool is_negated;
    if (!read_condition(branch->keyword, &name, &is_negated) ||
        (is_negated && !(next && lexer_is(&next->keyword, "else"))))
        return false;
    const Branch *for_device = is_negated ? next : branch;
    if (!declares_for_device(text, for_device, !next))
        return false;
    open_to_both_sides(text, for_device);
    memcpy(text + name.begin, ALWAYS_DEFINED, sizeof ALWAYS_DEFINED - 1);
    return true;
}

bool device_pass_mend(char *text, size_t size) {
    if (!memmem(text, size, ARCH, strlen(ARCH)))
        return false;
    bool has_changed = false;
    g_autoptr(GArray) branches = branches_find(text, (uint32_t)size);
    for (int index = 0; index < (int)branches->len; index++)
        has_changed |= mend_condition(text, branches, index);
    return has_changed;
}
