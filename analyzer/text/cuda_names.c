#include "analyzer/text/cuda_names.h"

#include "rules/api.h"

#include <glib.h>
#include <string.h>

bool token_names_cuda(const Lexer *token) {
    static const char *const prefixes[] = {"cuda",     "cu",     "cublas", "cufft", "cusparse",
                                           "cusolver", "curand", "cudnn",  "nccl",  NULL};
    if (token->kind != TOKEN_WORD)
        return false;
    if (token->text[token->begin] != 'c' && token->text[token->begin] != 'n')
        return LEXER_IS_ANY(token, "thrust", "CUdeviceptr");
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (token->end - token->begin > strlen(*prefix) && lexer_begins(token, *prefix) &&
            g_ascii_isupper(token->text[token->begin + strlen(*prefix)]))
            return true;
    return false;
}

bool token_opens_launch(const Lexer *token) {
    return lexer_begins(token, "<<<") && !lexer_begins(token, "<<<>") && !lexer_begins(token, "<<<<");
}

bool token_uses_cuda(const Lexer *token) {
    if (!token_names_cuda(token))
        return token_opens_launch(token);
    Lexer next = lexer_next(*token);
    const ApiFunction *api = lexer_is(&next, "(") ? api_find(lexer_word(token)) : NULL;
    return api && !(api->flags & API_NO_STATUS);
}
