/* Suppression by comment, as clang-tidy spells it: on the line itself, on the line before, or around a region, each
 * with an optional list of rules in parentheses. Other tools' names in a list are passed over. */
#ifndef REPORT_NOLINT_H
#define REPORT_NOLINT_H

#include "report/rule_set.h"
#include "report/sources.h"

typedef struct Nolint Nolint;

Nolint *nolint_new(void);
void nolint_free(Nolint *nolint);
/* The rules that the file's comments silence on this line. Each file is read once. */
RuleSet nolint_rules(Nolint *nolint, const SourceFile *file, int line);

#endif
