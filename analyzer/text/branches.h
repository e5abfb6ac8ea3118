/* The branches of a file's #if directives, whichever of them a configuration takes. */
#ifndef ANALYZER_TEXT_BRANCHES_H
#define ANALYZER_TEXT_BRANCHES_H

#include "analyzer/text/lexer.h"

#include <glib.h>

enum { NO_BRANCH = -1 };

typedef struct {
    Lexer keyword;  /* if, ifdef, elif, else and so on, followed by the condition */
    uint32_t begin; /* of the directive */
    uint32_t end;   /* where the next one of its group begins */
    int parent;
    int previous;    /* the earlier branch of its group */
    bool is_default; /* it only asks whether what it goes on to define is there already, as an include guard does */
} Branch;

/* A GArray of Branch, in the order of the text. */
GArray *branches_find(const char *text, uint32_t size);
#define BRANCH_AT(branches, index) (&g_array_index(branches, Branch, index))
/* The innermost one around an offset, or NO_BRANCH. */
int branch_around(const GArray *branches, uint32_t offset);
/* Whether every configuration that compiles the code at `given` also compiles that at `offset`. */
bool branches_imply(const GArray *branches, uint32_t given, uint32_t offset);

#endif
