/* How CUDA shows in a file's tokens. */
#ifndef ANALYZER_TEXT_CUDA_NAMES_H
#define ANALYZER_TEXT_CUDA_NAMES_H

#include "analyzer/text/lexer.h"

/* A name of CUDA's or of one of its libraries. */
bool token_names_cuda(const Lexer *token);
/* The start of <<<. */
bool token_opens_launch(const Lexer *token);

/* A launch, or a call of a function of CUDA's that a rule may have something to say about. */
bool token_uses_cuda(const Lexer *token);

#endif
