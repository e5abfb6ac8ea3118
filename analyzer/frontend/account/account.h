/* What a unit's text holds beyond the code that this configuration compiles. Each group names its file. */
#ifndef ANALYZER_FRONTEND_ACCOUNT_ACCOUNT_H
#define ANALYZER_FRONTEND_ACCOUNT_ACCOUNT_H

#include "analyzer/frontend/ast/source.h"

/* definitions.c: every #define and #undef of the user's, whichever branch it stands in. */
typedef struct {
    SourceFile *file;
    Lexer name; /* followed by the parameters and the body */
    bool is_removal;
    bool is_default; /* a -D would win over it */
} Definition;

/* A name to its GArray of Definition. */
GHashTable *definitions_find(const GPtrArray *files);

/* inactive.c: adds to Translation.unread. No trial changes one of the `settled` macros, which may be NULL. */
void inactive_add_branches(Translation *t, const GPtrArray *files, GHashTable *definitions, const char *const *flags,
                           const char *const *settled);

/* templates.c: adds to Translation.unread. */
void templates_add_unused(Translation *t);
/* instances.c: code that gives a template's function an instance, as IrUnread.trials. */
void instances_propose(Translation *t, CXCursor pattern, const char *trials[IR_TRIALS]);

/* wrappers.c: sets IrUnit.wrappers. */
void wrappers_list(Translation *t, GHashTable *definitions);

/* discarded.c: after the branches and templates have been listed. */
void discarded_add_calls(Translation *t, const GPtrArray *files);

#endif
