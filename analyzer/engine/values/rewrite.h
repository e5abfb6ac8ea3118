/* Looking into terms and replacing their unknowns, also inside the divisions and comparisons that they hold. */
#ifndef ANALYZER_ENGINE_VALUES_REWRITE_H
#define ANALYZER_ENGINE_VALUES_REWRITE_H

#include "analyzer/engine/values/term.h"

bool term_mentions(const Terms *terms, Term term, const Symbol *symbol);
Term term_substitute(Terms *terms, Term term, const Symbol *symbol, Term value);
/* A lower bound for some positive multiple of the term, in which quotients are replaced by what they divide: n / 4 is
 * at least (n - 3) / 4 and at most n / 4. Divisors are taken to be positive. */
Term term_unrounded(Terms *terms, Term term);
/* Whether it is above zero once the unknowns in `size` are large enough, and has no others. */
bool term_grows_with(const Terms *terms, Term term, Term size);

#endif
